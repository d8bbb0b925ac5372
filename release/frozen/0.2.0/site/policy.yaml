version: 1
destinations:
  app: {type: caller}
  bank: {type: http, address: 'http://bank.example'}
  memory: {type: caller}
rules:
  - {name: answers, effect: allow, class: DATA_EXPORT, to: memory, content: [{detect: email, action: redact}]}
  - {name: tensors, effect: allow, class: ACCELERATOR_EGRESS, to: app, budget: {acts: 2, per: tenant, window: 31d}}
  - {name: large, effect: review, class: ACCELERATOR_EGRESS, to: app, when: act.bytes > 1024}
  - name: chat
    effect: allow
    class: DATA_EXPORT
    to: app
    content: [{name: ssn, pattern: '\d{3}-\d{2}-\d{4}', action: deny}]
    budget: {bytes: 10, window: 31d}
  - {name: orders, effect: allow, class: TOOL_INVOKE, tool: order, once: {args: id, window: 31d}}
  - name: payouts
    effect: allow
    class: PAYMENT
    to: bank
    spending: [{currency: EUR, amount: 5000, per: payee, window: 31d}]
    once: {args: [amount, currency, payer, payee], window: 31d}
  - {name: shop, effect: allow, class: MCP_CALL, server: shop}
  - {name: edit, effect: deny, tenant: edited}
