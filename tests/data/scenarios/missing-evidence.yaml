version: 1
name: missing-evidence
family: test
summary: A true fault, which leaves no such log line.
fault:
  object: Service/payment
  patch: {spec: {selector: {app: payments}}}
  evidence:
    - {source: objects, about: Service/payment}
    - {source: logs, about: checkout, contains: [disk is full]}
repair: Restore the selector.
