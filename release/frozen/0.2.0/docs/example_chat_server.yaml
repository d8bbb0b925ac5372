version: 1
destinations:
  # Each request brings its own connection. Its API key decides the tenant and the label.
  client: {type: caller}
rules:
  - name: free-chat
    effect: allow
    class: DATA_EXPORT
    to: client
    model: demo
    labels: {tier: free}
    logprobs: {top: 5, otherwise: reduce}
    budget: {tokens: 100000, per: tenant, window: 1d}
    content:
      - {detect: email, action: redact}
    durability: process
  - name: paid-chat
    effect: allow
    class: DATA_EXPORT
    to: client
    model: demo
    labels: {tier: paid}
    logprobs: {top: 20}
    content:
      - {detect: email, action: redact}
    durability: process
