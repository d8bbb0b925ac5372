version: 1
destinations: {app: {type: caller}}
rules:
  - {name: tensors, effect: allow, class: [ACCELERATOR_EGRESS, DATA_EXPORT], to: app, budget: {acts: 9, per: tenant, window: 1h}}
  - {name: calls, effect: review, class: TOOL_INVOKE, once: {args: order, window: 1h}}
