entry: {service: front}
journeys:
  - {hurl: quote.hurl, variables: {password: planted-9f3b7c1d}}
