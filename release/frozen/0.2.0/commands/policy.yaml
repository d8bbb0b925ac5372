version: 1
destinations:
  partner: {type: directory, path: out, jurisdiction: EU}
  app: {type: caller}
rules:
  - {name: rounded, effect: allow, class: ACCELERATOR_EGRESS, to: partner, purpose: search, dtype: F32, budget: {acts: 9, per: tenant, window: 1h}}
  - {name: reviewed, effect: review, class: ACCELERATOR_EGRESS, to: [partner, app], purpose: export}
  - name: chat
    effect: allow
    class: DATA_EXPORT
    to: partner
    content: [{name: ssn, pattern: '\d{3}-\d{2}-\d{4}', action: deny}, {detect: email, action: redact}]
