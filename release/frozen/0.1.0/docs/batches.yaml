version: 1
destinations:
  acme:   {type: directory, path: out/acme}
  globex: {type: directory, path: out/globex}
rules:
  - {name: exact, effect: allow, class: ACCELERATOR_EGRESS, to: acme, tenant: acme}
  - name: coarse
    effect: allow
    class: ACCELERATOR_EGRESS
    to: globex
    tenant: globex
    dtype: F32
    precision: {cast: BF16, otherwise: reduce}
