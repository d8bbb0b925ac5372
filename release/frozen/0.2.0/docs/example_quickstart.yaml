# Nothing leaves unless a rule allows it. Check your edits with:
#   ./holdgate policy check examples/quickstart/policy.yaml
version: 1

destinations:
  # Each released tensor arrives here as a file of its own. A relative path starts at this file.
  partner: {type: directory, path: ../../out/partner}

rules:
  - name: partner-embeddings
    effect: allow
    class: ACCELERATOR_EGRESS   # a tensor leaving the holding region
    to: [partner]
    purpose: [search]
    # Bytes cannot prove their own type, so a rule about precision must say which type it means.
    dtype: F32
    # Holdgate measures the mantissa bits that the values really use. In sample.safetensors,
    # "rounded" uses 7 and is released; "exact" uses all 23 and is denied.
    precision: {mantissa_bits: 7}
