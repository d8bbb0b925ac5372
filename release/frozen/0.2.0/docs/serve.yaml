version: 1
destinations:
  client: {type: caller}
rules:
  - name: free-chat
    effect: allow
    class: DATA_EXPORT
    to: client
    labels: {tier: free}
    logprobs: {top: 5, mantissa_bits: 7, otherwise: reduce}
    budget: {bytes: 10MiB, tokens: 100000, per: tenant, window: 1d}
    content:
      - {detect: [email, phone, us_ssn, card, secrets], action: redact}
  - name: embeddings
    effect: allow
    class: ACCELERATOR_EGRESS
    to: client
    budget: {bytes: 100MiB, per: tenant, window: 1d}
