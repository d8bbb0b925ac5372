version: 1
destinations:
  app: {type: caller}
rules:
  - name: condition-1
    effect: allow
    class: ACCELERATOR_EGRESS
    to: app
    when: has(act.tenant) && act.tenant.startsWith("trial-")
  - name: condition-2
    effect: allow
    class: ACCELERATOR_EGRESS
    to: app
    when: act.shape.all(d, d <= 4096) && act.model.matches("^minilm-v[0-9]+$")
  - name: condition-3
    effect: allow
    class: ACCELERATOR_EGRESS
    to: app
    when: '!has(act.agent)'    # quoted: in YAML a leading ! starts a tag
