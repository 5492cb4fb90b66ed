from datetime import timedelta

import numpy as np
import pytest
from sqlalchemy import delete

from pqlab.errors import BadInputError, GoneError, NotFoundError
from pqlab.experiments import results
from pqlab.store import experiments
from pqlab.store.tables import AnalysisRow, now
from pqlab_spec.pruning import PruneRequest
from tests.support.lab import block


def measured(lab, days_ago, rounds=2):
    experiment = lab.submit(rounds=rounds)
    lease = lab.claim()
    random = np.random.default_rng(rounds)
    for number in lease.rounds:
        lab.upload(lease, number, *(block(case, random.random(1000) + 1) for case in (0, 1)))
    with lab.database.writing() as session:
        experiments.get(session, experiment).finished_at = now() - timedelta(days=days_ago)
    return experiment


def prune(lab, older_than="30d", **more):
    return lab.control.prune(PruneRequest(older_than=older_than, **more))


def count_samples(lab, experiment):
    return sum(len(each.values) for each in results.samples(lab.database, experiment))


def test_pruning_frees_the_disk_and_the_same_results_can_still_be_computed(lab):
    experiment = measured(lab, 31, rounds=30)
    before = lab.results(experiment)
    prune(lab, "1000d")  # so that only the samples are left to gain
    pruned = prune(lab)
    assert pruned.experiments == [experiment]
    assert pruned.store_bytes_before - pruned.store_bytes_after > 0.9 * pruned.sample_bytes > 3e5
    with lab.database.writing() as session:
        session.execute(delete(AnalysisRow))
    assert lab.results(experiment) == before
    assert lab.control.experiment(experiment).pruned_at
    assert prune(lab, shrink=False).experiments == []


def test_young_spared_and_unfinished_experiments_keep_their_samples(lab):
    old, young, spared = (measured(lab, days) for days in (31, 29, 31))
    running = lab.submit()
    lab.upload(lab.claim(), 0)
    assert prune(lab, keep=[spared], dry_run=True).experiments == [old]
    assert count_samples(lab, old) == 4000
    assert prune(lab, keep=[spared]).experiments == [old]
    assert [count_samples(lab, each) for each in (young, spared)] == [4000, 4000]
    assert running not in prune(lab, "0s").experiments


def test_an_export_that_pruning_overtakes_fails_rather_than_ending_short(lab):
    under_way = results.samples(lab.database, measured(lab, 31))
    next(under_way)
    prune(lab)
    with pytest.raises(GoneError, match="were pruned"):
        list(under_way)


def test_a_mistaken_request_removes_nothing(local_lab):
    experiment = measured(local_lab, 31)
    with pytest.raises(NotFoundError):
        prune(local_lab, keep=[experiment[:-1]])
    for age in ("30", "-1d", "a month"):
        with pytest.raises(BadInputError, match="older_than: must be a duration"):
            prune(local_lab, age)
    assert prune(local_lab, "999999999d").experiments == []
    assert count_samples(local_lab, experiment) == 4000
