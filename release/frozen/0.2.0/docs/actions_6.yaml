version: 1
destinations:
  dispatch: {type: http, address: 'https://dispatch.example'}
rules:
  - name: visits
    effect: allow
    class: DATA_EXPORT
    to: dispatch
    fields:
      note: keep
      place.lat: {grid: 0.1}
      place.lon: {grid: 0.1}
      card: {last: 4}
      born: month
      age: {buckets: [18, 30, 65]}
      name: drop
    disclosures: {subject: customer_id, acts: 3, window: 7d}
