# Sets up the cluster's own /run and the network of both nodes: prepare.sh FOLDER TOOLS LOGS
set -eu
mount -t tmpfs tmpfs /run
# Paths turn up in events and logs, so the cluster knows its folders by plain names.
mkdir /run/cluster /run/tools /run/logs
mount --bind "$1" /run/cluster
mount --bind "$2" /run/tools
mount --bind "$3" /run/logs
# The host's name servers are out of reach, so a lookup had better fail at once.
echo "nameserver 127.0.0.1" >/run/resolv.conf
[ ! -e /etc/resolv.conf ] || mount --bind /run/resolv.conf /etc/resolv.conf

ip netns add {{ layout.SECOND.name }}
ip link add eth0 type veth peer name eth0 netns {{ layout.SECOND.name }}
{% for node, other in [layout.NODES, layout.NODES[::-1]] %}
{% set enter = "" if node == layout.FIRST else "nsenter --net=/run/netns/" ~ node.name %}
{{ enter }} sh -ec '
  ip link set lo up
  ip link set eth0 up
  ip address add {{ node.address }}/24 dev eth0
  ip route add {{ other.pods }} via {{ other.address }}
  ip route add default via {{ layout.NOWHERE }}
  echo 1 >/proc/sys/net/ipv4/ip_forward'
{% endfor %}
