from concurrent.futures import ThreadPoolExecutor

import pytest

from pqlab.errors import BadInputError, ConflictError, GoneError
from pqlab.scheduling import leases
from pqlab_spec.jobs import CaseNote, Chunk, Heartbeat
from tests.support.lab import block, claim_for


def medians(lab, experiment):
    return [(r.n, r.median) for r in lab.results(experiment).results if r.unit == "ns"]


def test_racing_workers_never_share_a_job(lab):
    submitted = {lab.submit() for _ in range(3)}
    with ThreadPoolExecutor(8) as threads:
        won = list(filter(None, threads.map(lambda _: lab.claim(), range(8))))
    assert sorted(lease.experiment_id for lease in won) == sorted(submitted)


def test_a_pool_gets_only_its_own_jobs(lab):
    lab.submit(targets=["b"])
    assert lab.claim("a") is None
    assert lab.claim("b")


def test_a_round_uploaded_twice_changes_nothing(lab):
    experiment, lease = lab.submit(), lab.claim()
    lab.upload(lease, 0)
    lab.upload(lease, 0, block(0, [7]), block(1, [7]))
    assert medians(lab, experiment) == [(1, 100), (1, 50)]
    assert lab.control.experiment(experiment).rounds_done == 1


def test_an_expired_lease_still_uploads_until_another_worker_claims(lab):
    experiment, first = lab.submit(rounds=3), lab.claim()
    lab.expire_leases()
    assert "stopped reporting" in lab.control.experiment(experiment).waiting
    lab.upload(first, 1)
    second = lab.claim()
    assert (second.fence, second.rounds) == (first.fence + 1, [0, 2])
    with pytest.raises(ConflictError, match="another worker holds"):
        lab.upload(first, 0)


def test_a_heartbeat_keeps_a_job_and_a_release_frees_it(lab):
    lab.submit()
    lease = lab.claim()
    lab.expire_leases()
    with lab.database.writing() as session:
        leases.heartbeat(session, lab.settings, lease.job_id, Heartbeat(fence=lease.fence))
    assert lab.claim() is None
    with lab.database.writing() as session:
        leases.release(session, lease.job_id, lease.fence)
        leases.heartbeat(session, lab.settings, lease.job_id, Heartbeat(fence=lease.fence))
    assert lab.claim()


def test_half_a_round_counts_for_nothing_and_never_mixes_with_a_successors(lab):
    experiment, first = lab.submit(), lab.claim()
    lab.control.upload(first.job_id, 0, Chunk(fence=first.fence, blocks=[block(0, [7])]))
    assert medians(lab, experiment) == []
    lab.expire_leases()
    second = lab.claim()
    with pytest.raises(ConflictError, match="1 of its 2 blocks"):
        lab.upload(second, 0, block(1, [50]), total=2)
    lab.control.upload(second.job_id, 0, Chunk(fence=second.fence, blocks=[block(0, [100])]))
    lab.upload(second, 0, block(1, [50]), total=2)
    assert medians(lab, experiment) == [(1, 100), (1, 50)]


def test_rounds_and_cases_outside_the_job_are_refused(lab):
    lab.submit()
    lease = lab.claim()
    with pytest.raises(BadInputError, match="rounds are 0 to 1"):
        lab.upload(lease, 2)
    with pytest.raises(BadInputError, match="only 2 cases"):
        lab.upload(lease, 0, block(2, [1]))


def test_jobs_that_end_together_end_their_experiment(lab):
    experiment = lab.submit(rounds=1, targets=["a", "b"])
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda lease: lab.upload(lease, 0), [lab.claim("a"), lab.claim("b")]))
    state = lab.control.experiment(experiment)
    assert (state.status, state.rounds_done) == ("succeeded", 2)


def test_cancelling_keeps_the_finished_rounds_and_takes_no_more(lab):
    experiment, lease = lab.submit(), lab.claim()
    lab.upload(lease, 0)
    assert lab.control.cancel(experiment).status == "cancelled"
    with pytest.raises(GoneError):
        lab.upload(lease, 1)
    assert medians(lab, experiment) == [(1, 100), (1, 50)]


def test_a_successor_skips_the_cases_that_failed(lab):
    experiment = lab.submit()
    lab.upload(lab.claim(), 0, block(1, [1]), notes=[CaseNote(case=0, failure="crashed")])
    lab.expire_leases()
    successor = lab.claim()
    assert [case.index for case in successor.cases] == [1]
    lab.upload(successor, 1, block(0, [1]), notes=[CaseNote(case=1, failure="crashed")])
    assert lab.control.experiment(experiment).status == "failed"


def test_a_job_that_kills_every_worker_is_given_up(lab):
    experiment = lab.submit()
    while lab.claim():
        lab.expire_leases()
    found = lab.results(experiment)
    assert found.status == "failed"
    assert "8 workers in a row" in found.failures[0].reason


def test_just_after_an_outage_an_expired_lease_is_left_to_its_holder(lab):
    lab.submit(), lab.claim(), lab.expire_leases()
    lab.control.note_outage()
    assert lab.claim() is None


def test_a_worker_without_the_runner_does_not_take_over_measured_rounds(lab):
    lab.submit()
    lab.upload(lab.claim(), 0)
    lab.expire_leases()
    assert lab.control.claim_next(claim_for().model_copy(update={"runners": []})) is None
    assert lab.claim()


def test_a_launched_worker_without_the_runner_fails_the_job_and_spares_its_rounds(lab):
    experiment, lease = lab.submit(), lab.claim()
    lab.upload(lease, 0)
    lab.expire_leases()
    bare = claim_for().model_copy(update={"pool": None, "runners": []})
    assert lab.control.claim_own(lease.job_id, bare) is None
    found = lab.results(experiment)
    assert (found.status, {result.n for result in found.results}) == ("partial", {1})
    assert "lacks a runner" in found.failures[0].reason


def test_a_successor_keeps_the_spacing_of_rounds(lab):
    lab.submit(rounds=3, spread="2h")
    lease = lab.claim()
    assert lease.first_round_in_seconds == 0
    lab.upload(lease, 0)
    lab.expire_leases()
    assert lab.claim().first_round_in_seconds == pytest.approx(3600, abs=600)
