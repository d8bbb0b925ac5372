version: 1
destinations:
  partner:  {type: directory, path: out/partner, jurisdiction: EU}
  terminal: {type: stdout}
rules:
  - name: partner-embeddings
    effect: allow
    class: ACCELERATOR_EGRESS
    to: partner
    purpose: [search, ranking]
    dtype: F32
    shape: [any, 384]
    when: act.model == "minilm" && act.bytes <= 1048576
    precision: {mantissa_bits: 7}
    budget: {bytes: 10MiB, acts: 1000, per: tenant, window: 1h}
  - name: no-trial-tenants
    effect: deny
    when: act.tenant.startsWith("trial-")
