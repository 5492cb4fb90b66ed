#!/usr/bin/env bash
# Runs a command inside the test cluster's namespaces, the only place from which it can be reached.
set -euo pipefail
source "$(dirname "$0")/common.sh"

node=$(node_pid) || die "the test cluster is not up; see up.sh"
exec nsenter --target "$node" --net --mount --pid --uts --ipc --wdns="$PWD" \
  env -i PATH="$CLUSTER_PATH" HOME="$STATE" KUBECONFIG="$STATE/admin.conf" \
  PQLAB_CACHE="$CACHE" PQLAB_OWN_CLUSTER=1 CI="${CI:-}" "$@"
