# Alerts are on what users and operators feel, never on causes. So requests are judged at the edge.
groups:
  - name: symptoms
    rules:
      - alert: RequestErrorRate
        expr: |
          sum by (namespace, service) (rate(http_server_request_duration_seconds_count{tier="edge",http_response_status_code=~"[45].."}[5s]))
            / sum by (namespace, service) (rate(http_server_request_duration_seconds_count[5s])) > 0.05
        for: 2s
        labels: {severity: page}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests to {{ $labels.service }} fail"

      # A team's application need report nothing, so its users do.
      - alert: RequestErrorRate
        expr: |
          sum by (namespace, service) (rate(probe_failures_total[5s]))
            / sum by (namespace, service) (rate(probe_requests_total[5s])) > 0.05
        for: 2s
        labels: {severity: page}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests to {{ $labels.service }} fail"

      # Traffic is light, so one or two slow requests would be the slowest tenth. It takes three.
      - alert: RequestLatency
        expr: |
          histogram_quantile(0.9,
            sum by (namespace, service, le) (rate(http_server_request_duration_seconds_bucket{tier="edge"}[5s]))) > 1
          and sum by (namespace, service) (increase(http_server_request_duration_seconds_count[5s]))
            - sum by (namespace, service) (increase(http_server_request_duration_seconds_bucket{le=~"1(.0)?"}[5s])) >= 3
        for: 2s
        labels: {severity: page}
        annotations:
          summary: "The slowest tenth of requests to {{ $labels.service }} take over a second"

      - alert: OrderBacklog
        expr: max by (namespace, service) (orders_queue_length) > 5
        for: 2s
        labels: {severity: page}
        annotations:
          summary: "{{ $value }} paid orders are waiting to be shipped"

      # These four are the expert shop's business figures.
      - alert: OrdersLate
        expr: max by (namespace, service) (orders_late) >= 2
        for: 2s
        labels: {severity: page}
        annotations:
          summary: "{{ $value }} recent orders have not been shipped in time"

      - alert: CustomersOvercharged
        expr: max by (namespace, service) (orders_overcharged) >= 2
        for: 2s
        labels: {severity: page}
        annotations:
          summary: "{{ $value }} recent orders were charged more than their price"

      - alert: SalesUnrecorded
        expr: max by (namespace, service) (orders_unrecorded) >= 2
        for: 2s
        labels: {severity: page}
        annotations:
          summary: "{{ $value }} recent shipments are missing from the sales figures"

      - alert: QueueLong
        expr: max by (namespace, service) (orders_queued) > 20
        for: 2s
        labels: {severity: page}
        annotations:
          summary: "{{ $value }} orders are waiting in the queue"

      - alert: RolloutStuck
        expr: |
          label_replace(max by (namespace, deployment) (
            kube_deployment_status_replicas_updated != kube_deployment_spec_replicas
              or kube_deployment_status_replicas_available < kube_deployment_status_replicas
          ), "service", "$1", "deployment", "(.*)")
        for: 12s
        labels: {severity: page}
        annotations:
          summary: "Deployment {{ $labels.deployment }} has not finished rolling out"

      - alert: TargetDown
        expr: max by (namespace, service) (up{job="pods"}) == 0
        for: 8s
        labels: {severity: warning}
        annotations:
          summary: "No pod of {{ $labels.service }} answers Prometheus"

      # It has no namespace: while it holds, silence proves nothing about any incident.
      - alert: MonitoringDown
        expr: absent(up{job="rollouts"} == 1)
        for: 5s
        labels: {severity: harness}
