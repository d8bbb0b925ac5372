version: 1
destinations:
  client: {type: caller}              # a buffer or channel that comes with each request
rules:
  - name: chat
    effect: allow
    class: DATA_EXPORT                # a model's text
    to: client
    tenant: acme
    content: [{detect: email, action: redact}]
    budget: {acts: 2, per: tenant, window: 1h}
