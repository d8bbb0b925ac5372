version: 1
destinations:
  app: {type: caller}
rules:
  - name: chat
    effect: allow
    class: DATA_EXPORT
    to: app
    content: [{name: ssn, pattern: '\d{3}-\d{2}-\d{4}', action: redact}]
  - {name: embeddings, effect: allow, class: ACCELERATOR_EGRESS, to: app}
  - {name: small-refunds, effect: allow, class: TOOL_INVOKE, tool: refund, when: args.amount <= 100}
