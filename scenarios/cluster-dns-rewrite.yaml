version: 1
name: cluster-dns-rewrite
family: dns
only_in: shop
needs: [platform]
description: The cluster's DNS rewrites a Service's name to one that does not exist yet.
summary: The ConfigMap coredns rewrites {{ call.callee }} to {{ successor }}, which has no Service.
draw:
  call: "{{ app.calls | selectattr('by', 'eq', 'http') }}"
  successor: ["{{ call.callee }}-next", "{{ call.callee }}-eu"]
  zone: ["{{ app.namespace }}.svc.cluster.local"]
fault:
  object: ConfigMap/coredns
  patch:
    data:
      Corefile: >-
        {{ current('ConfigMap/coredns').data.Corefile
        | replace('ready\n', 'ready\n    rewrite name %s.%s %s.%s\n' % (call.callee, zone, successor, zone)) }}
  evidence:
    - {source: objects, about: ConfigMap/coredns, contains: ["rewrite name {{ call.callee }}"]}
    - {source: logs, contains: ["call to {{ call.callee }} failed"]}
triggers: [{object: Deployment/coredns, rollout: restart}]
settle: [{action: restart, deployment: coredns}]
deadlines: {recovery: 25}
repair: Remove the rewrite from ConfigMap coredns in kube-system, and restart its Deployment.
