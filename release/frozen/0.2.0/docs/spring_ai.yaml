version: 1
destinations:
  app: {type: caller}
  vectors: {type: store}
rules:
  - name: chat
    effect: allow
    class: DATA_EXPORT
    to: app
    when: has(act.tenant)
    content: [{detect: [email, us_ssn, card, secrets], action: redact}]
  - name: small-refunds
    effect: allow
    class: TOOL_INVOKE
    tool: refund
    when: has(act.tenant) && args.amount > 0 && args.amount <= 100
    message: A refund must be more than 0 and at most 100.
  - {name: embeddings, effect: allow, class: ACCELERATOR_EGRESS, to: app, when: has(act.tenant)}
  - {name: documents, effect: allow, class: MEMORY_WRITE, to: vectors, verb: write, when: has(act.tenant)}
