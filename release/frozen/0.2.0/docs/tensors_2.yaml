version: 1
destinations:
  client: {type: caller}
rules:
  - name: logits
    effect: allow
    class: ACCELERATOR_EGRESS
    to: client
    dtype: F32
    precision: {top_k: 2, mantissa_bits: 3, otherwise: reduce}
