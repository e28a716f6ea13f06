apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
clientConnection: {kubeconfig: /run/cluster/pki/kube-proxy.kubeconfig}
mode: nftables
clusterCIDR: {{ layout.POD_RANGE }}
nftables: {minSyncPeriod: 1s}
oomScoreAdj: 0
# Zero leaves the kernel's settings alone.
conntrack: {maxPerCore: 0, tcpEstablishedTimeout: 0s, tcpCloseWaitTimeout: 0s}
