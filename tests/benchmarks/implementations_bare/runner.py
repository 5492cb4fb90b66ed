"""Dresses the bare loops as a runner, so that pqlab alternates them with its own.

BARE_LOOPS maps names to commands. Each reads `OPERATION CALLS` and prints the calls' times.
"""

import json
import os
import subprocess
import sys
from functools import cache

LOOPS = json.loads(os.environ["BARE_LOOPS"])
LEVELS = {"algorithm": ["ML-KEM-768"], "implementation": [*LOOPS], "key_form": ["bytes", "object"]}


@cache
def loop(name, form):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([*LOOPS[name], form], text=True, bufsize=1, **pipes)


def measure(request):
    factors, warmup = request["case"]["factors"], request["warmup"]
    process = loop(factors["implementation"], factors["key_form"])
    print(request["operation"], warmup + request["samples"], file=process.stdin)
    times = list(map(int, process.stdout.readline().split()))
    return {
        "id": request["id"],
        "elapsed_ns": sum(times),
        "series": [{"metric": request["operation"], "unit": "ns", "values": times[warmup:]}],
        # A loop ends when its secrets differ.
        "checks": [{"what": "it lives", "expected": "None", "actual": str(process.poll())}],
    }


for request in map(json.loads, sys.stdin):
    offers = [{"workload": "kem", "levels": LEVELS}]
    described = {"protocol": 1, "name": "bare", "build": {}, "offers": offers}
    print(json.dumps(measure(request) if request["op"] == "measure" else described), flush=True)
