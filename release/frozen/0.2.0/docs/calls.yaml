version: 1
rules:
  - name: small-refunds
    effect: allow
    class: TOOL_INVOKE
    tool: refund
    when: args.amount > 0 && args.amount <= 100
