version: 1
name: binding-wrong-subject
family: identity
only_in: shop
description: A RoleBinding names the wrong account.
summary: The RoleBinding {{ named('checkout-tax-rates') }} no longer names the account of {{ named('checkout') }}.
draw:
  subject:
    - {kind: ServiceAccount, name: "{{ fresh('checkout') }}", namespace: "{{ app.namespace }}"}
    - {kind: ServiceAccount, name: "{{ named('apps') }}", namespace: "{{ app.namespace }}"}
fault:
  object: RoleBinding/checkout-tax-rates
  patch: {subjects: ["{{ subject }}"]}
  evidence:
    - {source: objects, about: RoleBinding/checkout-tax-rates}
    - {source: logs, about: checkout, contains: [call to kubernetes failed, "403"]}
hurts: checkout
repair: Bind ServiceAccount {{ named('checkout') }} again in RoleBinding {{ named('checkout-tax-rates') }}.
