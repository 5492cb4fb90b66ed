"""A made-up KEM whose second replicate is up to 35% off, either way, in each new process.

The deviations cover their range evenly, so no number of rounds tells it from the first.
"""

import json
import math
import sys
import tempfile
from pathlib import Path

GOLDEN = (5**0.5 - 1) / 2

with Path(tempfile.gettempdir(), "wavering-starts").open("a") as starts:
    starts.write(".")
    deviation = math.exp(0.6 * (starts.tell() * GOLDEN % 1 - 0.5))


def measure(request):
    value = round(10_000 * deviation ** (request["case"]["factors"]["replicate"] - 1))
    values = [value] * request["samples"]
    return {
        "id": request["id"],
        "elapsed_ns": 100_000 * (request["samples"] + request["warmup"]),
        "series": [{"metric": request["operation"], "unit": "ns", "values": values}],
        "checks": [{"what": "secrets agree", "expected": "aa", "actual": "aa"}],
    }


for line in sys.stdin:
    request = json.loads(line)
    offers = [{"workload": "kem", "levels": {"algorithm": ["Wavering"]}}]
    described = {"protocol": 1, "name": "wavering", "build": {}, "offers": offers}
    print(json.dumps(measure(request) if request["op"] == "measure" else described), flush=True)
