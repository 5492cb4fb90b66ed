"""How often the regression gate is right, over 20 tries each, on real builds of liboqs."""

import statistics

from tests.benchmarks.common import Figure, fresh_pqlab
from tests.support.liboqs_tools import build
from tests.support.server import Server

TRIES, EARLIER, PERCENT = 20, 5, 2
# How many percent longer each takes over every operation.
BUILDS = {"before": 0, "unchanged": 0, "slower": 10}


def figures():
    with fresh_pqlab() as pqlab:
        pqlab.environment["PQLAB_BUILDS"] = ":".join(
            f"{name}={build(pqlab.folder / name, slower_by)}" for name, slower_by in BUILDS.items()
        )
        api = Server(pqlab)
        unchanged = [run(api, "unchanged") for _ in range(EARLIER + TRIES)]
        passed = outcomes(paired(api, each) for each in unchanged[EARLIER:]).count("passed")
        yield Figure(f"of {TRIES} unchanged builds, the paired gate passed", passed, TRIES - 1)

        # The same runs, each against the one before it.
        pairs = zip(unchanged[EARLIER - 1 : -1], unchanged[EARLIER:], strict=True)
        between = [api.get(f"/compare?a={a}&b={b}&fail_above={PERCENT}") for a, b in pairs]
        yield Figure("compare could judge", TRIES - outcomes(between).count("undecided"), TRIES)
        yield Figure("compare's false alarms", outcomes(between).count("failed"), 0, 1)
        reach = statistics.median(c["ci"][1] / c["ratio"] - 1 for c in timings(between))
        yield Figure("its intervals' median reach, %", 100 * reach)

        slower = [paired(api, run(api, "slower")) for _ in range(TRIES)]
        failed = sum(each["gate"]["regressions"] > 0 for each in slower)
        yield Figure(
            f"of {TRIES} builds made 10% slower, the paired gate failed", failed, TRIES - 1
        )
        measured = statistics.median(each["ratio"] - 1 for each in timings(slower))
        yield Figure("their median slowdown as measured, %", 100 * measured, 9, 12)


def run(api, name):
    """As in the manual's recipe."""
    experiment_id = api.submit(
        workload="kem",
        matrix={"algorithm": "bare", "implementation": ["before", name]},
        baseline={"implementation": "before"},
    )
    api.http.get(f"/experiments/{experiment_id}/events")  # waits without asking again and again
    assert api.results(experiment_id)["status"] == "succeeded"
    return experiment_id


def paired(api, experiment_id):
    return api.get(f"/experiments/{experiment_id}/gate?fail_above={PERCENT}")


def outcomes(compared):
    return [each["gate"]["outcome"] for each in compared]


def timings(compared):
    return [c for each in compared for c in each["comparisons"] if c["unit"] == "ns"]
