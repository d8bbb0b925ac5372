version: 1
destinations:
  partner: {type: directory, path: out/partner}
rules:
  - {name: exports, effect: allow, class: ACCELERATOR_EGRESS, to: partner}
  - {name: large-exports, effect: review, when: act.bytes > 1024}
