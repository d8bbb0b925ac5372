version: 1
rules:
  - name: search
    effect: allow
    class: TOOL_INVOKE
    tool: search
    content:
      - {detect: secrets, action: deny}
      - {detect: [email, card], action: redact, in: tool_results}
