"""ML-KEM-768 in each implementation and key form, over a bare loop that calls the same library."""

import json
import subprocess
from pathlib import Path

from tests.benchmarks.common import Figure, fresh_pqlab
from tools.native import cpp, go, liboqs, libraries, rust

BARE = Path(__file__).with_name("implementations_bare")
ROUNDS = 30


def figures():
    with fresh_pqlab() as pqlab:
        yield from against(bare_loops(pqlab.folder), pqlab)


def against(loops, pqlab):
    pqlab.environment["PQLAB_RUNNERS"] = str(BARE / "runner.py")
    pqlab.environment["BARE_LOOPS"] = json.dumps({f"bare-{n}": c for n, c in loops.items()})
    for name in loops:
        forms = ["bytes"] if name.startswith("lib") else ["bytes", "object"]
        pair = [f"bare-{name}", name]
        found = pqlab.run(
            workload="kem",
            matrix={"algorithm": "ML-KEM-768", "implementation": pair, "key_form": forms},
            baseline={"implementation": pair[0]},
            rounds=ROUNDS,
        )
        for each in (row for row in found["comparisons"] if row["unit"] == "ns"):
            what = f"{name} {each['metric']}, keys as {each['case']['key_form']}, over a bare loop"
            yield Figure(what, each["ratio"], 0.95, 1.05)


def bare_loops(folder):
    def compiled(name, prefix, library, *flags):
        flags = ["-O2", "-Wall", "-Wextra", "-Werror", f"-I{prefix}/include", "-pthread", *flags]
        linked = [prefix / "lib" / library, f"-Wl,-rpath,{prefix}/lib"]
        subprocess.run(["cc", *flags, BARE / "bare.c", *linked, "-o", folder / name], check=True)
        return [str(folder / name)]

    assert go.go(["build", "-o", str(folder / "go"), str(BARE / "bare.go")]) == 0
    rust.build(folder, "--bench=bare")
    (in_rust,) = folder.glob("bare-*")
    portable = liboqs.build_from(liboqs.source(), libraries.PORTABLE_OPTIONS)
    return {
        "liboqs": compiled("liboqs", liboqs.build().build, "liboqs.a"),
        "liboqs-portable": compiled("portable", portable.build, "liboqs.so"),
        "openssl": compiled("openssl", cpp.library_prefix(), "libcrypto.so", "-DOPENSSL"),
        **{name: [str(in_rust), name] for name in ("aws-lc", "rustcrypto", "libcrux")},
        **{name: [str(folder / "go"), name] for name in ("go", "circl")},
    }
