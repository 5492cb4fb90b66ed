from datetime import timedelta

import pytest
from sqlalchemy import update

from pqlab.errors import BadInputError
from pqlab.store import workers
from pqlab.store.tables import WorkerRow, now
from pqlab_spec.jobs import CaseNote
from pqlab_spec.runner import Board, Caveat, Declined, Description, Details, Offer
from tests.support.lab import block, claim_for

LEVELS = {"algorithm": ["ML-KEM-512", "P-256"]}


def board(kind, name="one", **more):
    return Board(id=name, kind=kind, port=f"/dev/{name}", model=f"{kind} {name}", **more)


def rack(*boards, worker="rack", pool="a", **more):
    offers = [Offer(workload=name, levels=LEVELS) for name in ("embedded", "embedded-channel")]
    fields = {"protocol": 1, "name": "embedded", "build": {}, "offers": offers, "boards": boards}
    runners = [Description(**fields | more)]
    return claim_for().model_copy(update={"runners": runners, "worker": worker, "pool": pool})


def submit(lab, boards, workload="embedded", baseline=None, **more):
    lab.control.claim_next(rack())
    matrix = {"board": boards, "algorithm": "ML-KEM-512"}
    return lab.submit(workload=workload, matrix=matrix, baseline=baseline, rounds=1, **more)


def listed(lab):
    with lab.database.reading() as session:
        return {w.name: (w.state, [b.state for b in w.boards]) for w in workers.listed(session)}


def test_each_kind_of_board_is_a_job_and_a_testbed_of_its_own(lab):
    experiment = submit(lab, ["esp32", "esp32c3"], baseline={"board": "esp32"})
    assert [job.board for job in lab.jobs(experiment)] == ["esp32", "esp32c3"]
    assert lab.control.experiment(experiment).rounds_total == 2
    for index, kind in reversed(list(enumerate(["esp32", "esp32c3"]))):
        lease = lab.control.claim_next(rack(board(kind)))
        assert [case.factors["board"] for case in lease.cases] == [kind]
        lab.upload(lease, 0, block(index, [100 * (index + 1)], "total", "cycles"))
    found = lab.results(experiment)
    assert found.status == "succeeded"
    assert [p.host.hardware.model for p in found.provenance] == ["esp32 one", "esp32c3 one"]
    assert len({result.testbed for result in found.results}) == 2
    assert [(c.ratio, c.paired, c.verdict) for c in found.comparisons] == [(2, False, None)]


def test_a_board_keeps_its_testbed_on_another_host(lab):
    testbeds = set()
    for cpu in ("one chip", "another chip"):
        experiment, claim = submit(lab, "esp32"), rack(board("esp32"))
        claim.host = claim_for(cpu=cpu).host
        lab.upload(lab.control.claim_next(claim), 0, block(0, [1], "total", "cycles"))
        testbeds.add(lab.results(experiment).results[0].testbed)
    assert len(testbeds) == 1


def test_a_lease_takes_both_boards_or_neither(lab):
    experiment = submit(lab, "esp32", "embedded-channel")
    broken = board("esp32", "two", state="quarantined", reason="it keeps hanging")
    assert lab.control.claim_next(rack(board("esp32"), broken, board("esp32c3", "c"))) is None
    assert "2 ready esp32 boards: it keeps hanging" in lab.control.experiment(experiment).waiting
    assert listed(lab) == {"rack": ("idle", ["ready", "quarantined", "ready"])}
    lease = lab.control.claim_next(rack(board("esp32"), board("esp32", "two")))
    assert [each.id for each in lease.boards] == ["one", "two"]
    assert listed(lab) == {"rack": ("busy", ["busy", "busy"])}


def test_jobs_that_wait_for_other_boards_hide_no_job_behind_them(lab):
    for _ in range(9):
        submit(lab, "esp32")
    wanted = submit(lab, "esp32c3")
    assert lab.control.claim_next(rack(board("esp32c3"))).experiment_id == wanted


def test_a_launched_worker_without_the_board_fails_its_job_and_says_why(lab):
    experiment = submit(lab, "esp32")
    missing = board(None, state="gone", reason="/dev/one does not exist")
    assert lab.control.claim_own(f"{experiment}-0", rack(missing, pool=None)) is None
    (failure,) = lab.results(experiment).failures
    assert "does not have a ready esp32: /dev/one does not exist" in failure.reason


def test_a_silent_workers_boards_are_gone_unless_they_turn_up_elsewhere(lab):
    lab.control.claim_next(rack(board("esp32"), board("esp32", "two")))
    with lab.database.writing() as session:
        session.execute(update(WorkerRow).values(last_seen=now() - timedelta(minutes=5)))
    lab.control.claim_next(rack(board("esp32"), worker="shelf"))
    assert listed(lab) == {"rack": ("gone", ["gone"]), "shelf": ("idle", ["ready"])}


def test_a_runners_caveat_lands_on_its_metric_alone(lab):
    experiment = submit(lab, "esp32")
    measured = block(0, [1], "energy", "J")
    measured.series += block(0, [1], "total", "cycles").series
    caveat = Caveat(metric="energy", kind="too_short", message="Short.", advice="Mind.")
    note = CaseNote(case=0, details=Details(caveats=[caveat]))
    lab.upload(lab.control.claim_next(rack(board("esp32"))), 0, measured, notes=[note])
    results = lab.results(experiment).results
    assert [r.metric for r in results if any(w.kind == "too_short" for w in r.warnings)] == [
        "energy"
    ]


def test_a_declined_case_is_refused_with_the_runners_reason(lab):
    offer = Offer(workload="embedded", levels=LEVELS | {"board": ["esp32c3"]})
    declined = Declined(workload="embedded", levels={"board": ["esp32"]}, reason="it is too large")
    lab.control.claim_next(rack(offers=[offer], declines=[declined]))
    with pytest.raises(BadInputError, match="it is too large"):
        lab.submit(
            workload="embedded", matrix={"board": "esp32", "algorithm": "P-256"}, baseline=None
        )
