#!/usr/bin/env bash
# Builds every image of the test cluster into $IMAGES, with no registry. Images that users pull
# (Debian, micromamba, PostgreSQL, Redis, Argo) get stand-ins with the same programs.
set -euo pipefail
source "$(dirname "$0")/common.sh"

mkdir -p "$IMAGES" "$CACHE/cluster/tmp"
work=$(mktemp -d "$CACHE/cluster/context.XXXX")
trap 'rm -rf --one-file-system "$work"' EXIT

buildah() {
  # Buildah keeps cache mounts under TMPDIR.
  TMPDIR=$CACHE/cluster/tmp command buildah --storage-driver overlay \
    --root "$CACHE/cluster/storage" --runroot "$CACHE/cluster/run" "$@"
}

save() {
  rm -f "$IMAGES/$1.tar"
  buildah push --quiet "localhost/$1:dev" "docker-archive:$IMAGES/$1.tar:localhost/$1:dev"
}

# stand_in NAME PREPARE INSTRUCTIONS: PREPARE fills $work/root. Rebuilt when its inputs change.
stand_in() {
  local recipe
  recipe=$(cat <(declare -f "$2") - "$CACHE/argo/.version" /etc/ssl/certs/ca-certificates.crt <<<"$3" | sha256sum)
  [ "$(cat "$IMAGES/$1.recipe" 2>/dev/null)" != "$recipe" ] || return 0
  echo "building the image $1" >&2
  rm -rf --one-file-system "$work/root"
  mkdir -p "$work/root"
  "$2" "$1"
  echo "$3" >"$work/Dockerfile"
  buildah bud --quiet --pull-never --network host --tag "localhost/$1:dev" "$work" >/dev/null
  save "$1"
  echo "$recipe" >"$IMAGES/$1.recipe"
}

debian() {
  debootstrap --variant=minbase --include=ca-certificates bookworm "$work/root" >/dev/null
  rm -rf "$work/root"/{dev/*,var/cache/apt/archives/*.deb,usr/share/{doc,locale}/*}
  # Builds then trust what this machine trusts, such as a package cache's authority.
  cp /etc/ssl/certs/ca-certificates.crt "$work/root/etc/ssl/host.crt"
}

program() {
  install -D "$(PATH=$CACHE/bin:$PATH command -v "$1")" "$work/root/bin/$1"
  install -d -m 1777 "$work/root/tmp"
}

pause() {
  cc -Os -static -o "$work/root/pause" -xc - <<'C'
#include <signal.h>
#include <unistd.h>
int main(void) {
  signal(SIGTERM, _exit);
  for (;;) pause();
}
C
}

scratch=$'FROM scratch\nCOPY root/ /\n'
trust=$(printf '%s=/etc/ssl/host.crt ' SSL_CERT_FILE PIP_CERT CARGO_HTTP_CAINFO MAMBA_SSL_VERIFY)
stand_in debian debian "${scratch}ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin $trust"
stand_in micromamba program "$scratch"
stand_in pause pause "$scratch"$'USER 65535\nENTRYPOINT ["/pause"]'
stand_in argoexec program "$scratch"'ENV PATH=/bin'
stand_in workflow-controller program "$scratch"$'ENV PATH=/bin\nUSER 8737'
# As in the official images: the user 999, and the servers' programs on the path.
stand_in servers true 'FROM localhost/debian:dev
RUN useradd --uid 999 postgres && apt-get update -qq \
    && apt-get install -y -qq --no-install-recommends postgresql-15 redis-server \
    && rm -rf /var/lib/apt/lists/* /var/lib/postgresql/*
ENV PATH=/usr/lib/postgresql/15/bin:/usr/bin:/bin'

# Compiling every runner once more inside the image would take a new machine past CI's hour, so
# CI hands it a wheel from this machine's cache.
wheel=compiled
if [ -n "${CI:-}" ]; then
  wheel=localhost/wheel:dev
  rm -rf --one-file-system "$work/root"
  "$CHECKOUT/.venv/bin/pip" wheel --quiet --no-deps --wheel-dir "$work/root/wheel" "$CHECKOUT"
  echo "$scratch" >"$work/Dockerfile"
  buildah bud --quiet --pull-never --tag "$wheel" "$work" >/dev/null
fi

echo "building the image pqlab" >&2
buildah bud --pull-never --layers --network host --tag localhost/pqlab:dev \
  --build-arg BASE=localhost/debian:dev --build-arg MICROMAMBA=localhost/micromamba:dev \
  --build-arg "WHEEL=$wheel" "$CHECKOUT" >"$work/log" 2>&1 || die "$(tail -n 40 "$work/log")"
save pqlab
