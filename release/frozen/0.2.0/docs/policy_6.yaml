version: 1
destinations:
  partner: {type: directory, path: out/partner}
verifier:
  issuer: https://nras.attestation.nvidia.com
  keys: https://nras.attestation.nvidia.com/.well-known/jwks.json
  max_age: 1h    # the default
rules:
  - name: confidential
    effect: allow
    class: ACCELERATOR_EGRESS
    to: partner
    attestation: {min_devices: 2, gpu_models: GH100 A01 GSP BROM}
