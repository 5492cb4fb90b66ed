"""How often the regression gate is right, at default settings, on real builds of liboqs.

`TRIES=2 make bench ONLY=gate` makes fewer than the 20 tries of each kind.
"""

import math
import os
import statistics
from collections import Counter

from tests.benchmarks.common import Figure, fresh_pqlab
from tests.support.liboqs_tools import build
from tests.support.server import Server

TRIES, PERCENT = int(os.environ.get("TRIES", "20")), 2
# How many percent longer each takes over every operation.
BUILDS = {"before": 0, "unchanged": 0, "slower": 5}


def figures():
    with fresh_pqlab() as pqlab:
        pqlab.environment["PQLAB_BUILDS"] = ":".join(
            f"{name}={build(pqlab.folder / name, slower_by)}" for name, slower_by in BUILDS.items()
        )
        api = Server(pqlab)
        # Every try of `compare` is against this one run, as when a failed job is run again.
        a = run(api, "before")
        paired, between = ({"unchanged": [], "slower": []} for _ in range(2))
        for _ in range(TRIES):
            for name in paired:
                twins = {"baseline": {"implementation": "before"}, "fail_above": PERCENT}
                pair = run(api, ["before", name], **twins)
                paired[name].append(api.get(f"/experiments/{pair}/gate"))
                b = run(api, name)
                between[name].append(api.get(f"/compare?a={a}&b={b}&fail_above={PERCENT}"))

    yield from outcomes("paired, unchanged", paired["unchanged"], "failed", math.ceil(0.9 * TRIES))
    yield from outcomes("paired, 5% slower", paired["slower"], "passed")
    # Two runs cannot add rounds to narrow their drift, so `compare` has no target for passing.
    yield from outcomes("compare, unchanged", between["unchanged"], "failed")
    yield from outcomes("compare, 5% slower", between["slower"], "passed")
    slowdown = statistics.median(each["ratio"] - 1 for each in timings(paired["slower"]))
    yield Figure("the slower build's median slowdown as measured, %", 100 * slowdown, 4, 6)
    looks = [each["gate"]["looks"] for tries in paired.values() for each in tries]
    yield Figure("the paired gate's looks, on average", statistics.mean(looks))
    for kind, tries in (("the paired gate", paired), ("compare", between)):
        found = timings(tries["unchanged"])
        reach = statistics.median(each["ci"][1] / each["ratio"] - 1 for each in found)
        yield Figure(f"the median reach of the intervals of {kind}, %", 100 * reach)


def run(api, implementation, **more):
    matrix = {"algorithm": "bare", "implementation": implementation}
    experiment_id = api.submit(workload="kem", matrix=matrix, **more)
    api.http.get(f"/experiments/{experiment_id}/events")  # waits without asking again and again
    assert api.results(experiment_id)["status"] == "succeeded"
    return experiment_id


def outcomes(kind, tries, never, passes=-math.inf):
    counts = Counter(each["gate"]["outcome"] for each in tries)
    for outcome in ("passed", "undecided", "failed"):
        least = passes if outcome == "passed" else -math.inf
        most = 0 if outcome == never else math.inf
        yield Figure(f"{kind}: of {TRIES} tries, {outcome}", counts[outcome], least, most)


def timings(tries):
    return [c for each in tries for c in each["comparisons"] if c["gate"] and not c["exact"]]
