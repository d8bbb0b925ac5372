version: 1
destinations:
  app: {type: caller}
rules:
  - {name: tensors, effect: allow, class: ACCELERATOR_EGRESS, to: app}
  - name: watch-initech
    effect: review
    when: has(act.tenant) && act.tenant == "initech"
