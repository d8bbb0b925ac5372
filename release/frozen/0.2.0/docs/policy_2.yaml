version: 1
destinations:
  partner: {type: directory, path: out/partner}
rules:
  - name: example
    effect: allow
    class: ACCELERATOR_EGRESS
    to: partner
    when: has(act.labels.tier) && act.shape.all(d, d <= 4096)
