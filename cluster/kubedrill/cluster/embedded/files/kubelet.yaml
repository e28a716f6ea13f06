apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication:
  anonymous: {enabled: false}
  webhook: {enabled: true}
  x509: {clientCAFile: /run/cluster/pki/ca.crt}
authorization: {mode: Webhook}
tlsCertFile: /run/cluster/pki/{{ node.name }}.crt
tlsPrivateKeyFile: /run/cluster/pki/{{ node.name }}.key
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupDriver: cgroupfs
clusterDNS: [{{ layout.DNS_SERVICE }}]
clusterDomain: cluster.local
resolvConf: /run/resolv.conf
volumePluginDir: /var/lib/node/flex
makeIPTablesUtilChains: false
# The machine's swap and disk are the user's business, not a reason to refuse or evict pods.
failSwapOn: false
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: "0%", imagefs.available: "0%"}
oomScoreAdj: 0
systemReserved: {pid: "{{ reserved_pids }}"}
# The second has an effect only in a user namespace, where the kernel's log cannot be read.
featureGates: {KubeletCrashLoopBackOffMax: true, KubeletInUserNamespace: true}
crashLoopBackOff: {maxContainerRestartPeriod: 5s}
# The default limit fails pulls with "pull QPS exceeded" when a whole shop starts at once.
registryPullQPS: 0
