#!/usr/bin/env bash
# Ends the test cluster. With its process 1 go all its daemons, pods, mounts and links.
set -euo pipefail
source "$(dirname "$0")/common.sh"

if node=$(node_pid); then
  kill -KILL "$node"
  while node_pid >/dev/null; do sleep 0.2; done
fi
if [ -e "$STATE/cgroups" ]; then
  while read -r cgroup; do
    for _ in $(seq 100); do
      [ -d "$cgroup" ] || break
      find "$cgroup" -depth -type d -exec rmdir {} + 2>/dev/null || sleep 0.2
    done
  done <"$STATE/cgroups"
fi
rm -rf --one-file-system "$STATE"
