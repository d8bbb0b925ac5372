version: 1
destinations:
  partner: {type: directory, path: out/partner}
rules:
  - name: example
    effect: allow
    class: DATA_EXPORT
    to: partner
    content:
      - {name: order, pattern: '\bORD-\d{6}\b', action: redact, mark: '[ORDER]'}
      - {name: ours, gitleaks: gitleaks.toml, action: deny}
