version: 1
destinations:
  app: {type: caller}
rules:
  - name: chat
    effect: allow
    class: DATA_EXPORT
    to: app
    content:
      - {name: ssn, pattern: '\d{3}-\d{2}-\d{4}', action: deny}
      - {name: token, pattern: 'Bearer [\w.-]+', action: redact}
