version: 1
destinations:
  terminal: {type: stdout}
  client:   {type: caller}
rules:
  - name: chat
    effect: allow
    class: DATA_EXPORT
    to: [terminal, client]
    content:
      - {name: ssn, pattern: '\b\d{3}-\d{2}-\d{4}\b', action: deny}
      - {name: email, pattern: '[\w.+-]+@[\w-]+(\.[\w-]+)+', action: redact}
    budget: {bytes: 10MiB, window: 1h}
