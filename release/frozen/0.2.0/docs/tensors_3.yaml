version: 1
destinations:
  archive:
    type: directory
    path: out/archive
    age_recipient: age1zvkyg2lqzraa2lnjvqej32nkuu0ues2s82hzrye869xeexvn73equnujwj
rules:
  - {name: backups, effect: allow, class: ACCELERATOR_EGRESS, to: archive, purpose: backup}
