"""Real Kubernetes in private namespaces of this machine, with no container engine and no route out.

provider  (the user's process)   prepares the cluster's folder and starts the keeper
keeper    (on the host)          owns the cgroups, and removes everything when the cluster ends
inside    (in the namespaces)    runs the control plane, both nodes, and the cluster's own controllers
"""
