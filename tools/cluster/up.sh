#!/usr/bin/env bash
# Boots a one-node Kubernetes with Argo Workflows in namespaces of its own, with no route out.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
source "$here/common.sh"

if node_pid >/dev/null; then die "the test cluster is already up; see down.sh"; fi
"$here/down.sh"
mkdir -p "$STATE/logs"

# A child of each of our own cgroups, so that the limits on us also bind the cluster.
while IFS=: read -r _ controllers path; do
  hierarchy=${controllers#name=}
  cgroup=/sys/fs/cgroup/${hierarchy:-unified}${path%/}/pqlab-cluster
  mkdir -p "$cgroup"
  echo "$cgroup" >>"$STATE/cgroups"
  if [ "$hierarchy" = cpuset ]; then
    cat "$cgroup/../cpuset.cpus" >"$cgroup/cpuset.cpus"
    cat "$cgroup/../cpuset.mems" >"$cgroup/cpuset.mems"
  fi
done </proc/self/cgroup

(
  while read -r cgroup; do echo $BASHPID >"$cgroup/cgroup.procs"; done <"$STATE/cgroups"
  exec setsid env -i PATH="$CLUSTER_PATH" HOME="$STATE" PQLAB_CACHE="$CACHE" \
    unshare --net --mount --pid --uts --ipc --cgroup --fork --kill-child --mount-proc \
    --propagation private "$here/node.sh"
) >"$STATE/logs/node" 2>&1 </dev/null &
echo $! >"$STATE/launcher.pid"

until [ -e "$STATE/ready" ]; do
  if ! kill -0 $! 2>/dev/null || [ $SECONDS -gt 400 ]; then
    die "the cluster did not start: $(tail -n 8 "$STATE"/logs/*)"
  fi
  sleep 0.5
done
"$here/enter.sh" "$here/install-argo.sh"
