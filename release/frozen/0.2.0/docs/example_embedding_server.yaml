version: 1
destinations:
  # Each response brings its own buffer. The API key decides which of these names it stands for.
  internal: {type: caller}
  partner: {type: caller}
rules:
  - name: internal-exact
    effect: allow
    class: ACCELERATOR_EGRESS
    to: internal
    model: minilm
    durability: process
  - name: partner-coarse
    effect: allow
    class: ACCELERATOR_EGRESS
    to: partner
    model: minilm
    dtype: F32
    precision: {mantissa_bits: 7, otherwise: reduce}
    budget: {bytes: 64MiB, per: tenant, window: 1h}
    durability: process
