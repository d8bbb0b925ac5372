version: 1
destinations:
  partner: {type: directory, path: out/partner}
rules:
  - name: example
    effect: allow
    class: ACCELERATOR_EGRESS
    to: partner
    when: '!has(act.agent)'    # YAML needs quotes around a leading !
