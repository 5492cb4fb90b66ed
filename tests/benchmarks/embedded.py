"""The embedded workload: the quick preset, and what a further round costs."""

import json

from tests.benchmarks.common import Figure, fresh_pqlab, timed


def figures():
    with fresh_pqlab() as pqlab:
        done, seconds = timed(lambda: pqlab("run", "esp32-quick", "--format=json"))
    assert json.loads(done.stdout)["status"] == "succeeded"
    yield Figure("pqlab run esp32-quick on emulated-rv32, seconds", seconds, at_most=40)
    one, eleven = (seconds_on_renode(rounds) for rounds in (1, 11))
    yield Figure("ML-KEM-512 on emulated-esp32c3, one round with the start, seconds", one)
    yield Figure("each further round, over that", (eleven - one) / 10 / one, at_most=0.25)


def seconds_on_renode(rounds):
    matrix = {"board": "emulated-esp32c3", "algorithm": "ML-KEM-512"}
    with fresh_pqlab() as pqlab:
        return timed(lambda: pqlab.run(workload="embedded", matrix=matrix, rounds=rounds))[1]
