#!/usr/bin/env bash
# What only `make fuzz` needs: libFuzzer with the sanitizers, and atheris, apart from .venv.
set -euo pipefail
source "$(dirname "$0")/../../tools/common.sh"

apt_install clang libclang-rt-dev
[ -d "$CACHE/fuzz-python/atheris" ] || "$CHECKOUT/.venv/bin/pip" install --quiet \
  --disable-pip-version-check --target "$CACHE/fuzz-python" atheris==3.0.0 coverage==7.18.0
