version: 1
destinations:
  partner: {type: directory, path: out}
rules:
  - {name: embeddings, effect: allow, class: ACCELERATOR_EGRESS, to: partner, tenant: acme}
