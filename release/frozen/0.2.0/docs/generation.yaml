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
    budget: {tokens: 100000, per: tenant, window: 1d}
    content:
      - {detect: [email, secrets], action: redact}
