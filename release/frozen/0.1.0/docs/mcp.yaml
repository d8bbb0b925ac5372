version: 1
rules:
  - name: small-refunds
    effect: allow
    class: MCP_CALL
    server: payments
    tool: refund
    when: args.amount <= 100
