#!/usr/bin/env bash
# Makes sure that the runners can be compiled. What is missing comes from Debian or conda-forge.
set -euo pipefail
source "$(dirname "$0")/common.sh"

have c++ || apt_install build-essential
have cmake || apt_install cmake

# Debian 12's Rust is too old for the 2024 edition.
rust_minor=$(cargo --version 2>/dev/null | cut -d. -f2 || true)
if [ "${rust_minor:-0}" -lt 88 ]; then
  have micromamba || die "Rust 1.88 or later is needed: install it with rustup, or install micromamba"
  conda_env compilers-rust rust=1.96.0
fi

# That is all that `make demo` needs.
[ "${1:-}" != rust ] || exit 0

install_go() {
  local minor
  minor=$(GOTOOLCHAIN=local go env GOVERSION 2>/dev/null | grep -oE '[0-9]+' | sed -n 2p || true)
  [ "${minor:-0}" -lt 26 ] || return 0
  have micromamba || die "Go 1.26 or later is needed: install it, or install micromamba"
  conda_env compilers-go go-nocgo=1.26.3
}

# OpenSSL has ML-DSA and SLH-DSA from 3.5 on, and Debian 12's is 3.0.
install_chain_libraries() {
  if have micromamba; then
    conda_env chain-libraries libopenssl-static=3.6.4 nlohmann_json=3.12.0
  elif [ ! -f "$CACHE/conda/chain-libraries/.packages" ]; then
    pkg-config --atleast-version=3.5 libcrypto 2>/dev/null ||
      die "OpenSSL 3.5 or later is needed: install it and pkg-config, or install micromamba"
    pkg-config --exists nlohmann_json || apt_install nlohmann-json3-dev
  fi
}

install_go
install_chain_libraries

# For the firmware, about 1.2 GB.
if have apt-get || ! have riscv64-unknown-elf-gcc || ! have xtensa-lx106-elf-gcc; then
  apt_install gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf \
    gcc-xtensa-lx106 picolibc-xtensa-lx106-elf
fi
