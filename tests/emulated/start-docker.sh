# Starts with-kind's Docker engine in the virtual machine: start-docker.sh ITS_NODE_IMAGE
# The disk holds that engine's files. The image knows only cgroup v1, so this makes node:cgroup-v2 from it.
set -euo pipefail
mkdir /disk/docker
mv /disk/{image,overlay2} /disk/docker
setsid dockerd --data-root /disk/docker >/jobs/dockerd.log 2>&1 &
timeout 300 sh -c 'until docker info >/dev/null 2>&1; do sleep 2; done'

cd "$(mktemp -d)"
mkdir first
cat >first/entrypoint <<'END'
#!/bin/bash
# Controllers can be handed down only from a group that holds no process.
mkdir /sys/fs/cgroup/init
echo $$ >/sys/fs/cgroup/init/cgroup.procs
until sed 's/[a-z_]\+/+&/g' /sys/fs/cgroup/cgroup.controllers >/sys/fs/cgroup/cgroup.subtree_control; do sleep 1; done
# kind waits only 30 s for this line. The image prints it once it has loaded the control plane's images.
echo "INFO: detected cgroup v1"
exec /usr/local/bin/entrypoint >/run/loaded
END
cat >first/kubeadm <<'END'
#!/bin/bash
until [ -s /run/loaded ]; do sleep 2; done
exec /usr/local/bin/kubeadm "$@"
END
chmod +x first/*
container=$(docker create "$1")
docker cp first "$container:/"
docker commit -c 'ENTRYPOINT ["/first/entrypoint"]' -c 'ENV PATH=/first:/usr/local/bin:/usr/sbin:/usr/bin' \
  "$container" node:cgroup-v2
docker rm "$container"
# The engine makes a cgroup for its containers when it starts the first.
docker run --rm --entrypoint true node:cgroup-v2
