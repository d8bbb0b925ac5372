version: 1
destinations:
  partner: {type: directory, path: out/partner, jurisdiction: EU}
rules:
  - name: partner-embeddings
    effect: allow
    class: ACCELERATOR_EGRESS
    to: partner
    purpose: [search, ranking]
    dtype: F32
    precision: {mantissa_bits: 7}
    budget: {bytes: 10MiB, per: tenant, window: 1h}
  - name: no-trial-tenants
    effect: deny
    when: has(act.tenant) && act.tenant.startsWith("trial-")
