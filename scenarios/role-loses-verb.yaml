version: 1
name: role-loses-verb
family: identity
only_in: shop
description: A Role no longer grants a verb that a service needs.
summary: The Role {{ named('tax-rates-reader') }} now grants {{ verbs | join(' and ') }}, but not get.
draw:
  verbs: [[list], [watch], [list, watch]]
fault:
  object: Role/tax-rates-reader
  patch: {rules: [{apiGroups: [""], resources: [configmaps], resourceNames: ["{{ named('tax-rates') }}"], verbs: "{{ verbs }}"}]}
  evidence:
    - {source: objects, about: Role/tax-rates-reader}
    - {source: logs, about: checkout, contains: [call to kubernetes failed, "403"]}
hurts: checkout
repair: Grant get again in Role {{ named('tax-rates-reader') }}.
