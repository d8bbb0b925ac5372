version: 1
rules:
  - name: refunds
    effect: allow
    class: TOOL_INVOKE                # or MCP_CALL
    tool: refund
    spending: {arg: amount, amount: 500, per: tenant, window: 1d}
