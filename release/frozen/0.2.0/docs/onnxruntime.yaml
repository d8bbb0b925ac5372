version: 1
destinations:
  partner: {type: directory, path: out}
rules:
  - name: embeddings
    effect: allow
    class: ACCELERATOR_EGRESS
    to: partner
    dtype: F32
    precision: {mantissa_bits: 7, otherwise: reduce}
