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
      - {detect: [us_ssn, secrets], action: deny}
      - {detect: [email, phone, card], action: redact}
