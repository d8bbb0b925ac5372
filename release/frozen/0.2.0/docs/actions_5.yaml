version: 1
destinations:
  bank: {type: http, address: 'https://bank.example'}
rules:
  - name: payouts
    effect: allow
    class: PAYMENT
    to: bank
    when: args.path == "/transfers" && args.amount > 0 && args.amount <= 50000
    spending:
      - {currency: EUR, amount: 1000000, window: 1d}
      - {currency: USD, amount: 200000, per: payee, window: 7d}
    once: {args: [amount, currency, payer, payee], window: 10m}
