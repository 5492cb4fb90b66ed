#!/usr/bin/env bash
# Installs the emulators of boards: QEMU from Debian, and Renode (about 1 GB) from conda-forge.
set -euo pipefail
source "$(dirname "$0")/common.sh"

have qemu-system-riscv32 || apt_install qemu-system-misc
if have micromamba || ! have renode; then
  conda_env renode renode-cli=1.16.1
fi
