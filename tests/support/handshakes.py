"""The kemtls runner, asked directly, so that a test sees every sample and pays for no server."""

import json
import os
import subprocess
from collections import defaultdict
from functools import cache

from pqlab.workloads.kemtls import KEMTLS
from pqlab_spec.runner import Measure, RunnerCase
from pqlab_worker import answers
from pqlab_worker.runners import BUNDLE
from tests.support.tools import missing, program

RUNNER = BUNDLE / "pqlab-kemtls"


def measure(samples=1, warmup=0, under=(), environment=None, **levels):
    """The values by metric, and those of parts by metric and part. Raises CaseError."""
    case = KEMTLS.resolve(levels)
    request = Measure(
        id=1,
        case=RunnerCase(id=0, workload="kemtls", factors=case, round_seed=1, scratch="."),
        operation=KEMTLS.steps(case)[0].name,
        warmup=warmup,
        samples=samples,
        seed=1,
    )
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PQLAB_")}
    line = subprocess.run(
        [*under, RUNNER],
        input=request.model_dump_json().encode(),
        env=inherited | (environment or {}),
        stdout=subprocess.PIPE,
        check=True,
    ).stdout
    found = defaultdict(list)
    for series in answers.join([answers.accept(request, line)]):
        key = (series.metric, *series.part.values()) if series.part else series.metric
        found[key] = series.values
    return found


def needs_namespaces():
    if not _has_namespaces():
        missing("this machine does not allow user and network namespaces")


@cache
def _has_namespaces():
    return subprocess.run([program("unshare"), "-Urn", "true"], check=False).returncode == 0


def set_up_peer(process, **levels):
    """Has a `child` server, started with pipes, serve this case. Gives its address and root."""

    def ask(message):
        print(json.dumps(message), file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())["Ok"]

    address = json.loads(process.stdout.readline())["Ok"]
    setup = {"congestion_control": "system", "deadline": {"secs": 60, "nanos": 0}, "seed": 1}
    ready = ask(setup | {"handshake": KEMTLS.resolve(levels)})
    ask({"hold": {"seed": 1}})
    return address, bytes.fromhex(ready["root"])
