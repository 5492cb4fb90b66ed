#!/usr/bin/env bash
# Every linter and type checker.
set -euo pipefail
source "$(dirname "$0")/common.sh"
cd "$CHECKOUT"
PATH=$CHECKOUT/.venv/bin:$CACHE/conda/compilers-rust/bin:$PATH
have shellcheck || apt_install shellcheck

set -x
ruff check .
ruff format --check .
mypy
lint-imports --no-logo
python -m tools.spec --check

(cd workers/runners && cargo fmt --check)
python -m tools.native cargo clippy --release --locked --all-targets --quiet -- -D warnings

git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck --external-sources --source-path=SCRIPTDIR
