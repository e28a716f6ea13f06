version: 1
name: sync-agent-reverts-config
family: controllers
only_in: shop
description: A sync agent keeps writing an old version of a live setting.
summary: The new StatefulSet {{ name }} keeps removing the German rate from ConfigMap {{ named('tax-rates') }}.
draw:
  name: ["{{ fresh('job') }}"]
fault:
  object: StatefulSet/{{ name }}
  like: python-daemon
  create:
    spec:
      template:
        spec:
          containers:
            - name: main
              command: [python, -u]
              args: [-m, shop.enforce, configmaps, "{{ named('tax-rates') }}", '{"data": {"DE": null, "GB": "0.175"}}']
  evidence:
    - {source: logs, about: "{{ name }}", contains: ["{{ named('tax-rates') }} is as declared"]}
    - {source: logs, about: checkout, contains: [KeyError]}
hurts: checkout
settle: [{action: patch, object: ConfigMap/tax-rates, patch: {data: {DE: "0.19"}}}]
deadlines: {recovery: 20}
repair: Delete StatefulSet {{ name }}, and put the rate for DE back into ConfigMap {{ named('tax-rates') }}.
