"""The report of the chain study's 1,152 cases."""

import json
import statistics

from tests.benchmarks.common import Figure, fresh_pqlab, timed
from tests.support.server import Server


def figures():
    with fresh_pqlab() as pqlab:
        # A report reads only the summaries, whose size does not depend on the number of rounds.
        done = pqlab("run", "chain-study", "--rounds=2", "--format=json")
        yield from report_times(pqlab, json.loads(done.stdout)["id"])


def report_times(pqlab, id):
    _, start = timed(lambda: pqlab("list"))
    yield Figure("pqlab list, which is what any command takes to start, seconds", start)
    times = [timed(lambda: pqlab("report", id, "-o", "report.html"))[1] for _ in range(3)]
    yield Figure(
        "pqlab report, with no server running, seconds", statistics.median(times), at_most=3
    )
    server = Server(pqlab)
    server.get("/experiments")
    for when in ("first", "second"):
        response, seconds = timed(lambda: server.http.get("/reports", params={"id": id}))
        response.raise_for_status()
        yield Figure(f"the {when} request to a new server, seconds", seconds, at_most=3)
