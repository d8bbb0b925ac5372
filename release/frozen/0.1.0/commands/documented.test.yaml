version: 1
defaults: {class: ACCELERATOR_EGRESS, to: partner, purpose: search, dtype: F32, shape: [8, 384], mantissa_bits: 7}
cases:
  - name: embeddings are limited and counted
    expect: {effect: allow, mantissa_bits: 7, budget: partner-embeddings}
  - name: an act must say what it is for
    without: [purpose]
    expect: {effect: deny, code: EF-013, rule: partner-embeddings}
  - name: ordinary text passes unchanged
    act: {class: DATA_EXPORT, to: terminal}
    without: [dtype, shape, mantissa_bits]
    text: Call 555-0100.
    expect: {effect: allow, text: Call 555-0100.}
