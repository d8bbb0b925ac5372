version: 1
destinations:
  screen: {type: stdout}
rules:
  - name: chat
    effect: allow
    class: DATA_EXPORT
    to: screen
    content: [{detect: [email, card, secrets], action: redact}]
