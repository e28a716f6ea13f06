# The cluster of `--cluster kind`. With `--nodes N`, kubedrill repeats or leaves out the worker.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
nodes:
  - role: control-plane
  - role: worker
  - role: worker
networking:
  apiServerAddress: 127.0.0.1
kubeadmConfigPatches:
  # kind gives every node the control plane's kubelet settings.
  - |
    kind: KubeletConfiguration
    # The default limit fails pulls with "pull QPS exceeded" when a whole shop starts at once.
    registryPullQPS: 0
  # With one control plane there is nobody to elect, and a lease lost on a busy machine ends the process.
  - |
    kind: ClusterConfiguration
    controllerManager:
      extraArgs: {leader-elect: "false", kube-api-qps: "200", kube-api-burst: "400"}
    scheduler:
      extraArgs: {leader-elect: "false"}
