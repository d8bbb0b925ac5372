version: 1
destinations:
  partner: {type: directory, path: out/partner}
rules:
  - name: partner-embeddings
    effect: allow
    class: ACCELERATOR_EGRESS
    to: partner
    purpose: search
    dtype: F32
    when: act.model == "minilm"
    precision: {mantissa_bits: 7}
