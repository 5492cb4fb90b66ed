#!/usr/bin/env bash
# `make test-cluster`: the chart on a real cluster. With KUBECONFIG it is yours, and
# PQLAB_TEST_IMAGE names a pqlab image that it can pull. Otherwise one is built and booted here.
# Arguments replace the command that is run against it.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
source "$here/common.sh"
cd "$CHECKOUT"
[ $# -gt 0 ] || set -- .venv/bin/pytest tests/cluster --exitfirst --verbose --durations=0

if [ -n "${KUBECONFIG:-}" ]; then
  [ -n "${PQLAB_TEST_IMAGE:-}" ] || die "set PQLAB_TEST_IMAGE to REPOSITORY:TAG; see docs/cluster.md"
  exec "$@"
fi

if [ "$(id -u)" != 0 ] || [ ! -d /sys/fs/cgroup/cpuset ]; then
  die "the built-in cluster needs root and cgroup v1; set KUBECONFIG to use kind or k3d instead"
fi
apt_install buildah conntrack containerd containernetworking-plugins debootstrap etcd-server \
  iproute2 iptables openssl procps runc
conda_env kubernetes kubernetes-server=1.34.3 kubernetes-client=1.34.3 coredns=1.8.4
"$here/../install-test-tools.sh"
"$here/build-argo.sh"
"$here/images.sh"

trap '"$here/down.sh"' EXIT
"$here/up.sh"
"$here/enter.sh" "$@"
