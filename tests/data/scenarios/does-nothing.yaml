version: 1
name: does-nothing
family: test
summary: A quota is raised, which hurts nobody.
fault:
  object: ResourceQuota/compute
  patch: {spec: {hard: {pods: "31"}}}
  evidence: [{source: objects, about: ResourceQuota/compute}]
deadlines: {alert: 8}
repair: None is needed.
