version: 1
destinations:
  app: {type: caller}
  memory: {type: store}
rules:
  - name: chat
    effect: allow
    class: DATA_EXPORT
    to: app
    when: has(act.tenant)
    content: [{detect: [email, us_ssn, card, secrets], action: redact}]
    budget: {tokens: 1000000, per: tenant, window: 1d}
  - {name: embeddings, effect: allow, class: ACCELERATOR_EGRESS, to: app, when: has(act.tenant)}
  - {name: memory, effect: allow, class: MEMORY_WRITE, to: memory, when: has(act.tenant)}
  - name: small-refunds
    effect: allow
    class: TOOL_INVOKE
    tool: refund
    when: has(act.tenant) && args.amount > 0 && args.amount <= 100
    spending: {arg: amount, amount: 500, per: tenant, window: 1d}
    message: A refund must be more than 0 and at most 100.
