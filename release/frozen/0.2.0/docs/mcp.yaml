version: 1
rules:
  - name: small-refunds
    effect: allow
    class: MCP_CALL
    server: payments
    tool: refund
    when: args.amount > 0 && args.amount <= 100
    message: A refund is of more than 0 and at most 100.
  - name: manuals
    effect: allow
    class: MCP_CALL
    server: payments
    verb: resources/read
    when: args.uri.startsWith("docs://manuals/")
