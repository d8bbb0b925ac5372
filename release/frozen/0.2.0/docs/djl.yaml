version: 1
destinations:
  client: {type: caller}
rules:
  - {name: exact, effect: allow, class: ACCELERATOR_EGRESS, to: client, tenant: research}
  - name: top-5
    effect: allow
    class: ACCELERATOR_EGRESS
    to: client
    tenant: public
    dtype: F32
    precision: {top_k: 5, otherwise: reduce}
