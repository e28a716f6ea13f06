# HolmesGPT's own settings. It turns its Kubernetes toolsets on by itself, when it finds kubectl.
toolsets:
  prometheus/metrics:
    enabled: true
    config:
      prometheus_url: "{{ env.PROMETHEUS_URL }}"
  # The sandbox has no network for these.
  internet:
    enabled: false
  connectivity_check:
    enabled: false
