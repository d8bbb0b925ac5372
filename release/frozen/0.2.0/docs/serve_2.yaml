version: 1
destinations:
  partner: {type: directory, path: out/partner}
rules:
  - name: example
    effect: allow
    class: DATA_EXPORT
    to: partner
    when: has(args.max_tokens) && args.max_tokens <= 1024 && !has(args.tools)
