from concurrent.futures import ThreadPoolExecutor, wait
from datetime import timedelta

import pytest
from sqlalchemy import update

from pqlab.errors import ConflictError
from pqlab.scheduling import leases
from pqlab.store import experiments
from pqlab.store.tables import JobRow, WorkerRow, now
from pqlab_spec.jobs import Heartbeat
from tests.support.cli import until
from tests.support.lab import PAIR, claim_for
from tests.support.server import Server


def offer(lab, lease):
    with lab.database.writing() as session:
        return leases.offer(session, lab.settings, lease.job_id, lease.fence)


def started(lab, **changes):
    lab.submit(rounds=9, **changes)
    lease = lab.claim()
    lab.upload(lease, 0)
    return lease


def change(lab, table, **values):
    with lab.database.writing() as session:
        session.execute(update(table).values(**values))


def test_a_job_that_yields_goes_behind_those_that_wait_and_before_later_ones(lab):
    large = started(lab)
    waiting = lab.submit()
    assert offer(lab, large)
    assert offer(lab, large), "the first answer may have been lost"
    later = lab.submit()
    first, second, third = lab.claim(), lab.claim(), lab.claim()
    assert (first.experiment_id, third.experiment_id) == (waiting, later)
    assert (second.job_id, second.rounds) == (large.job_id, list(range(1, 9)))
    with pytest.raises(ConflictError):
        offer(lab, large)


def test_a_job_yields_only_after_a_round_and_to_its_own_pool(local_lab):
    lab = local_lab
    lab.submit()
    lease = lab.claim()
    rival = lab.submit()
    assert not offer(lab, lease)
    lab.upload(lease, 0)
    lab.control.cancel(rival)
    lab.submit(targets=["b"])
    lab.expire_leases()  # nor to itself
    assert not offer(lab, lease)


def test_yielding_does_not_bring_spaced_rounds_closer_together(lab):
    spaced = started(lab, spread="8h")
    waiting = lab.submit()
    assert offer(lab, spaced)
    assert lab.claim().experiment_id == waiting
    assert lab.claim() is None
    change(lab, JobRow, due_at=now())
    assert lab.claim().job_id == spaced.job_id


def test_a_yielded_job_waits_for_its_own_hardware_while_that_is_there(lab):
    large = started(lab)
    lab.submit()
    assert offer(lab, large)
    small = lab.claim()
    stranger = claim_for("a", "another chip").model_copy(update={"worker": "stranger"})
    long_ago = now() - timedelta(hours=1)
    change(lab, WorkerRow, last_seen=long_ago)
    with lab.database.writing() as session:
        leases.heartbeat(session, lab.settings, small.job_id, Heartbeat(fence=small.fence))
    assert lab.control.claim_next(stranger) is None
    change(lab, WorkerRow, last_seen=long_ago)
    assert lab.control.claim_next(stranger).job_id == large.job_id


def test_one_standing_worker_fits_a_small_experiment_into_a_large_one(pqlab):
    pqlab.environment["PQLAB_TURN_SECONDS"] = "0.1"
    api = Server(pqlab)
    pqlab.environment["PQLAB_TOKEN"] = api.token
    pqlab.start("worker", "--server", api.url, "--pool", "rack", stderr=None)
    until(lambda: api.get("/workers"), "the worker")
    large = api.submit(**PAIR, targets="rack", rounds=1000, block_time="50ms")
    api.after_a_round(large)
    api.assert_each_round_once(api.submit(**PAIR, targets="rack", rounds=1), 1)
    api.after_a_round(large)
    api.post(f"/experiments/{large}/cancel")
    assert api.get(f"/experiments/{large}/jobs")[0]["claims"] == 2
    (measured,) = api.get(f"/experiments/{large}/results")["provenance"]
    assert measured["rounds"] == list(range(len(measured["rounds"])))


def test_on_one_machine_a_small_experiment_gets_in_beside_a_large_one(pqlab):
    pqlab.environment["PQLAB_TURN_SECONDS"] = "0.5"
    api = Server(pqlab)
    large = api.submit(**PAIR, rounds=1000, block_time="50ms")
    api.after_a_round(large)
    api.assert_each_round_once(api.submit(**PAIR, rounds=3), 3)
    api.after_a_round(large)


def test_workers_that_ask_at_once_each_get_a_job_of_their_own(lab):
    submitted = {lab.submit() for _ in range(12)}
    with ThreadPoolExecutor(12) as threads:
        granted = list(threads.map(lab.control.claim_next, [claim_for()] * 12))
    assert {lease.experiment_id for lease in granted} == submitted


def test_a_passing_lock_does_not_hide_the_only_job(lab):
    experiment = lab.submit()
    with ThreadPoolExecutor(1) as threads:
        with lab.database.writing() as session:
            experiments.get(session, experiment, lock=True)
            claiming = threads.submit(lab.claim)
            wait([claiming], 0.5)
        assert claiming.result().experiment_id == experiment
