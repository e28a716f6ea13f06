version: 1
name: malformed-live-setting
family: configuration
only_in: shop
description: A setting that is read live gets a value that is no number.
summary: The German rate in ConfigMap {{ named('tax-rates') }} is now {{ rate }}, which {{ named('checkout') }} cannot read.
draw:
  rate: [19%, "0,19", 21%]
fault:
  object: ConfigMap/tax-rates
  patch: {data: {DE: "{{ rate }}"}}
  evidence:
    - {source: objects, about: ConfigMap/tax-rates, contains: ["{{ rate }}"]}
    - {source: logs, about: checkout, contains: [ValueError]}
hurts: checkout
repair: Write the rate for DE in ConfigMap {{ named('tax-rates') }} as a fraction again.
