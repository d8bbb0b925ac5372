version: 1
rules:
  - {name: tensors, effect: allow, class: ACCELERATOR_EGRESS, to: partnr}
