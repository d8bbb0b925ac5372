# Cases for 'holdgate policy test'. An act is described by the fields that a 'when' reads as act.*.
version: 1

# Every case starts from these, and may change them under 'act' or drop them under 'without'.
defaults:
  class: ACCELERATOR_EGRESS
  to: partner
  purpose: search
  dtype: F32
  shape: [8, 384]
  mantissa_bits: 7

cases:
  - name: rounded embeddings reach the partner
    expect: allow

  # Name the code and the rule, so that a case cannot pass by being denied for another reason.
  - name: exact embeddings do not
    act: {mantissa_bits: 23}
    expect: {effect: deny, code: EF-023, rule: partner-embeddings}

  - name: a trial tenant gets nothing
    act: {tenant: trial-42}
    expect: {effect: deny, code: EF-012, rule: no-trial-tenants}

  - name: chat is stopped at a social security number
    act: {class: DATA_EXPORT, to: terminal}
    without: [dtype, shape, mantissa_bits]
    text: Mine is 123-45-6789.
    expect: {effect: deny, rule: chat}
