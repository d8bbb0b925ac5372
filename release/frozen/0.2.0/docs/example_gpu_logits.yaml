version: 1

destinations:
  acme: {type: buffer}
  globex: {type: buffer}
  client: {type: caller}

# Nothing leaves unless a rule allows it, and none allows the tenant globex anything.
rules:
  - name: top-five
    effect: allow
    class: ACCELERATOR_EGRESS
    to: acme
    tenant: acme
    custody: [device, emulated]   # in production, device alone
    dtype: F32
    precision: {top_k: 5, otherwise: reduce}

  - name: chat
    effect: allow
    class: DATA_EXPORT
    to: client
    tenant: acme
    custody: [device, emulated]
    logprobs: {top: 2, mantissa_bits: 7, otherwise: reduce}
