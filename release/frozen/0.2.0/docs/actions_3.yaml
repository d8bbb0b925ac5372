version: 1
destinations:
  crm: {type: database, address: 'jdbc:postgresql://db.example:5432/crm'}
rules:
  - {name: notes, effect: allow, class: MEMORY_WRITE, to: crm, verb: write, when: 'args.tables.all(t, t == "public.notes")'}
  - {name: small-deletes, effect: allow, class: MEMORY_WRITE, to: crm, verb: delete, when: args.rows <= 10}
