"""`python -m tools.native` builds every runner; `python -m tools.native cargo ARGS` runs Cargo."""

import sys

from . import runners, rust

if sys.argv[1:2] == ["cargo"]:
    sys.exit(rust.cargo(sys.argv[2:]))
sys.exit(1 if runners.build_all(runners.BUNDLE) else 0)
