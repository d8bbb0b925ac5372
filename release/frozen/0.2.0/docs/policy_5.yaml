version: 1
destinations:
  partner: {type: directory, path: out/partner, jurisdiction: EU}
rules:
  - name: agents
    effect: allow
    class: ACCELERATOR_EGRESS
    to: partner
    when: has(act.user)
    residency: [EU, NO]
    provenance: {instruction_sources: [system, user]}
    delegation: {max_depth: 2, total: {acts: 100, window: 1d}, rate: {acts: 10, window: 1m}}
