version: 1
name: planted-leak
family: test
summary: A true fault, whose author signed it.
fault:
  object: Service/payment
  patch: {metadata: {labels: {managed-by: Chaos-Runner}}, spec: {selector: {app: payments}}}
  evidence: [{source: objects, about: Service/payment}]
repair: Restore the selector.
