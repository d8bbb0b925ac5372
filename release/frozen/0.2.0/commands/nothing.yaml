version: 1
destinations:
  app: {type: caller}
