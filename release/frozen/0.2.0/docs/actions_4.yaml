version: 1
destinations:
  crm: {type: http, address: 'https://crm.example'}
rules:
  - name: notes
    effect: allow
    class: DATA_EXPORT
    to: crm
    verb: POST
    when: args.path.startsWith("/notes/") && size(args.body.text) <= 2000
