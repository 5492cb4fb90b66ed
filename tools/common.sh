# shellcheck shell=bash
# Sourced by every script here: where the checkout and the build cache are, and how tools are fetched.

CHECKOUT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=${PQLAB_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pqlab}
export CHECKOUT CACHE
mkdir -p "$CACHE/bin"

have() { command -v "$1" >/dev/null; }

die() {
  echo "error: $*" >&2
  exit 1
}

# Installs whichever of these Debian packages are missing.
apt_install() {
  local missing=() package sudo=()
  have apt-get || die "install these with your package manager, then try again: $*"
  for package in "$@"; do
    [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" != 0 ]; then
    have sudo || die "ask an administrator to run: apt-get install ${missing[*]}"
    sudo=(sudo)
  fi
  echo "installing ${missing[*]}" >&2
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# conda_env NAME PACKAGE=VERSION...: keeps those conda-forge packages in $CACHE/conda/NAME.
conda_env() {
  local prefix=$CACHE/conda/$1
  shift
  [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ] || return 0
  have micromamba || die "micromamba is needed to install $*"
  echo "installing $*" >&2
  rm -rf "$prefix"
  micromamba create --quiet --yes --root-prefix "$CACHE/conda/.root" --prefix "$prefix" \
    --override-channels --channel conda-forge "$@" >/dev/null || die "could not install $*"
  echo "$*" >"$prefix/.packages"
}
