# Runs one node in fresh mount, UTS and cgroup namespaces: node.sh NAME ADDRESS REGISTRY PYTHON
set -eu
name=$1 address=$2 registry=$3 python=$4
folder=/run/cluster/nodes/$name
# Only the machine's own root may write the name to /proc, and not every system has a `hostname` command.
"$python" -ISc 'import socket, sys; socket.sethostname(sys.argv[1])' "$name"

mount --bind "$folder/lib" /var/lib
mount --bind "$folder/log" /var/log
for private in /run/containerd /run/netns; do
  mkdir -p $private
  mount -t tmpfs tmpfs $private
done
mkdir -p /var/lib/node/cni "/var/lib/node/registries/$registry"
cd /var/lib/node
cp "$folder"/config/* .
mv pods.conflist cni/
mv hosts.toml "registries/$registry/"

unified=$([ -e /sys/fs/cgroup/cgroup.controllers ] && echo yes || echo no)
mount -t sysfs sysfs /sys
if [ "$unified" = yes ]; then
  mount -t cgroup2 cgroup2 /sys/fs/cgroup
  # Controllers can be handed down only from a group that holds no process.
  mkdir /sys/fs/cgroup/init
  echo $$ >/sys/fs/cgroup/init/cgroup.procs
  sed 's/[a-z_]\+/+&/g' /sys/fs/cgroup/cgroup.controllers >/sys/fs/cgroup/cgroup.subtree_control
else
  mount -t tmpfs tmpfs /sys/fs/cgroup
  while IFS=: read -r _ controllers _; do
    [ -n "$controllers" ] || continue
    mkdir "/sys/fs/cgroup/${controllers#name=}"
    mount -t cgroup -o "${controllers/#name=/none,name=}" cgroup "/sys/fs/cgroup/${controllers#name=}"
    # Left at the top, each of the daemons' threads would weigh half as much as all pods together.
    if [ -e "/sys/fs/cgroup/$controllers/cpu.shares" ]; then
      mkdir "/sys/fs/cgroup/$controllers/init"
      echo $$ >"/sys/fs/cgroup/$controllers/init/cgroup.procs"
    fi
  done <<<"$(cat /proc/self/cgroup)"
fi

# The kubelet sets these for the whole kernel. Shown copies that hold what it wants, it leaves the host's alone.
for wanted in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  setting=${wanted%=*}
  echo "${wanted#*=}" >"${setting//\//.}"
  mount --bind "${setting//\//.}" "/proc/sys/$setting"
done
mount --make-rshared /

run() {
  "$@" >"/run/logs/$name-$1.log" 2>&1 || true
  echo "$1 ended: $(tail -n 2 "/run/logs/$name-$1.log")"
}
run containerd --config containerd.toml &
run kube-proxy --config kube-proxy.yaml &
until [ -S /run/containerd/containerd.sock ] || [ "$(jobs -r | wc -l)" -lt 2 ]; do sleep 0.05; done
run kubelet --config kubelet.yaml --kubeconfig "/run/cluster/pki/$name.kubeconfig" --node-ip "$address" \
  --housekeeping-interval 4s &
wait -n
