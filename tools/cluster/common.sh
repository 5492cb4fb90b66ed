# shellcheck shell=bash
# Where the test cluster keeps its images and its state.
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

export IMAGES=$CACHE/cluster/images
export STATE=$CACHE/cluster/state
export CLUSTER_PATH=$CACHE/bin:$CACHE/conda/kubernetes/bin:$CACHE/conda/helm/bin:/usr/sbin:/usr/bin:/sbin:/bin

# The process id of node.sh, which is process 1 of the cluster's namespaces. Fails if it is down.
node_pid() {
  local launcher
  launcher=$(cat "$STATE/launcher.pid" 2>/dev/null) &&
    grep -qa node.sh "/proc/$launcher/cmdline" 2>/dev/null &&
    pgrep --parent "$launcher"
}
