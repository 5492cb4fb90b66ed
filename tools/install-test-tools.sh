#!/usr/bin/env bash
# Installs the real servers and tools that the tests run against. Tests skip what is missing,
# saying why, so a failure here only stops CI.
set -uo pipefail
source "$(dirname "$0")/common.sh"

attempt() {
  ("$@") || [ -z "${CI:-}" ] || exit 1
}

if have micromamba; then
  attempt conda_env servers postgresql=18.6 redis-server=8.8.0
  attempt conda_env openssl openssl=3.6.5
  attempt conda_env helm kubernetes-helm=4.2.0
elif ! have redis-server || ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; then
  attempt apt_install postgresql redis-server
fi
# The importers are tested on the output of the real tools.
[ -e /usr/include/benchmark/benchmark.h ] || attempt apt_install libbenchmark-dev
have curl || attempt apt_install curl
have pdflatex || attempt apt_install texlive-latex-base texlive-latex-recommended

# Only for `argo lint`, and it takes five minutes to compile, so a user's `make test` goes without.
[ -z "${CI:-}" ] || attempt "$CHECKOUT/tools/cluster/build-argo.sh"

# The test of a remote peer joins two network namespaces.
if [ "$(uname)" = Linux ] && ! have ip; then
  attempt apt_install iproute2
fi
