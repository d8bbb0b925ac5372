version: 1
cases:
  - name: text reaches the partner
    act: {class: DATA_EXPORT, to: partner}
    expect: {effect: allow}
