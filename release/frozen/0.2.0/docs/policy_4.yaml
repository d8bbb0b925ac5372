version: 1
destinations:
  partner: {type: directory, path: out/partner}
rules:
  - name: example
    effect: allow
    class: DATA_EXPORT
    to: partner
    content:
      - {detect: [email, phone, us_ssn, card, iban, ip_address, secrets], action: redact}
      - {name: order, pattern: 'ORD-\d+', action: redact, mark: '[ORDER]', in: text}
      - {name: ours, gitleaks: gitleaks.toml, action: deny}
