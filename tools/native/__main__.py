"""`python -m tools.native` builds every runner, or fails; with `available`, those that it can.

With `cargo ARGS` or `go ARGS` it runs that tool, and with `cpp lint` or `cpp test` those checks.
"""

import sys

from . import cpp, go, runners, rust

match sys.argv[1:]:
    case ["cargo", *arguments]:
        sys.exit(rust.cargo(arguments))
    case ["go", *arguments]:
        sys.exit(go.go(arguments))
    case ["cpp", "lint"]:
        sys.exit(cpp.lint())
    case ["cpp", "test"]:
        sys.exit(cpp.test())
    case ["available"]:
        runners.build_all(runners.BUNDLE)
    case []:
        sys.exit(1 if runners.build_all(runners.BUNDLE) else 0)
    case _:
        sys.exit(__doc__)
