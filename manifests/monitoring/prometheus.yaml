global:
  scrape_interval: 1s
  scrape_timeout: 1s
  evaluation_interval: 1s
rule_files: [alerts.yaml, /data/rules-*.yaml]

scrape_configs:
  - job_name: pods
    kubernetes_sd_configs: [{role: pod}]
    relabel_configs:
      # The cluster may have other tenants, whose pods are not ours to call.
      - source_labels: [__meta_kubernetes_namespace]
        regex: &ours (shop|store|retail|market|commerce|outlet|.+-env)-[bcdfghjklmnpqrstvwxz2456789]{6}
        action: keep
      # A pod is scraped from when it has an address, since a new target takes seconds to be taken up.
      - source_labels: [__meta_kubernetes_pod_annotation_prometheus_io_scrape]
        regex: "true"
        action: keep
      - source_labels: [__meta_kubernetes_pod_ip, __meta_kubernetes_pod_annotation_prometheus_io_port]
        separator: ":"
        target_label: __address__
      - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}
      - {source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_name], target_label: service}
      - {source_labels: [__meta_kubernetes_pod_label_app], regex: (.+), target_label: service}
      - {source_labels: [__meta_kubernetes_pod_annotation_prometheus_io_path], regex: (.+), target_label: __metrics_path__}
      - {source_labels: [__meta_kubernetes_pod_label_tier], target_label: tier}

  - job_name: rollouts
    honor_labels: true
    static_configs: [{targets: ["rollouts:8080"]}]
    metric_relabel_configs: [{source_labels: [namespace], regex: *ours, action: keep}]

  - job_name: probes
    honor_labels: true
    static_configs: [{targets: ["traffic.kubedrill:8080"], labels: {instance: prober}}]

  # Each scrape costs a kubelet some 70 ms, hence the longer interval.
  - job_name: kubelet
    scrape_interval: 10s
    scrape_timeout: 10s
    scheme: https
    metrics_path: /metrics/resource
    authorization: {credentials_file: /var/run/secrets/kubernetes.io/serviceaccount/token}
    # On most clusters a kubelet signs its own certificate.
    tls_config: {insecure_skip_verify: true}
    kubernetes_sd_configs: [{role: node}]
    # A node's own CPU and memory are for `kubectl top nodes` over a snapshot.
    metric_relabel_configs:
      - {source_labels: [__name__], regex: node_(cpu_usage_seconds_total|memory_working_set_bytes), target_label: __kept, replacement: "true"}
      - {source_labels: [namespace], regex: *ours, target_label: __kept, replacement: "true"}
      - {source_labels: [__kept], regex: "true", action: keep}
      - {regex: __kept, action: labeldrop}
