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
