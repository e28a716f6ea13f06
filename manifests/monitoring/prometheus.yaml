global:
  scrape_interval: 1s
  scrape_timeout: 1s
  evaluation_interval: 1s
rule_files: [alerts.yaml, standard-alerts.yaml, /data/rules-*.yaml]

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
    metric_relabel_configs: [{target_label: job, replacement: kube-state-metrics}]

  - job_name: kube-state-metrics
    scrape_interval: 5s
    scrape_timeout: 5s
    metrics_path: /state
    honor_labels: true
    static_configs: [{targets: ["rollouts:8080"]}]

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

  # The rest of the containers' usual metrics. A scrape costs a kubelet some 10 ms for each pod.
  - job_name: cadvisor
    scrape_interval: 15s
    scrape_timeout: 15s
    scheme: https
    metrics_path: /metrics/cadvisor
    authorization: {credentials_file: /var/run/secrets/kubernetes.io/serviceaccount/token}
    tls_config: {insecure_skip_verify: true}
    kubernetes_sd_configs: [{role: node}]
    relabel_configs: [{target_label: job, replacement: kubelet}, {target_label: metrics_path, replacement: /metrics/cadvisor}]
    metric_relabel_configs:
      - {source_labels: [namespace], regex: *ours, action: keep}
      - source_labels: [__name__]
        regex: container_(cpu_cfs_.+|memory_(rss|cache|usage_bytes)|oom_events_total|network_.+_(bytes|errors)_total|spec_memory_limit_bytes)
        action: keep
      # The path of a cgroup names the cluster.
      - {regex: id, action: labeldrop}
