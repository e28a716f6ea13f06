version: 1
name: wrong-root
family: test
summary: The quota is blamed, but it is the supposed trigger that does the harm.
fault:
  object: ResourceQuota/compute
  patch: {spec: {hard: {pods: "31"}}}
  evidence: [{source: objects, about: ResourceQuota/compute}]
triggers: [{object: Service/payment, patch: {spec: {selector: {app: payments}}}}]
deadlines: {recovery: 12}
repair: Undoing the quota is no repair.
