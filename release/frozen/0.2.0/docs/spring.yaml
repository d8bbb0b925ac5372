version: 1
destinations:
  app: {type: caller}
rules:
  - name: chat
    effect: allow
    class: DATA_EXPORT
    to: app
    when: has(act.tenant)
    budget: {tokens: 100000, per: tenant, window: 1d}
    content: [{detect: [email, us_ssn, card, secrets], action: redact}]
  - {name: embeddings, effect: allow, class: ACCELERATOR_EGRESS, to: app, when: has(act.tenant)}
  - {name: documents, effect: allow, class: MEMORY_WRITE, when: has(act.tenant)}
  - name: refunds
    effect: allow
    class: TOOL_INVOKE
    tool: refund
    when: has(act.tenant)
    spending: {arg: amount, amount: 500, per: tenant, window: 1d}
