version: 1
rules:
  - name: shopping
    effect: allow
    class: COMPUTER_USE
    address: https://shop.example
    verb: [navigate, click, type, submit]
  - name: forms-stay-on-the-site
    effect: deny
    when: has(args.target) && has(args.target.form) && args.target.form.origin != act.address
