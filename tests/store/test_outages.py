from contextlib import closing

import pytest
from sqlalchemy import event, text

from pqlab.store import database, experiments
from pqlab.store.tables import AnalysisRow
from pqlab_spec.jobs import Block
from pqlab_spec.results import ANALYSIS
from tests.support.lab import Lab, block


def test_a_frozen_process_loses_its_lock_on_an_experiment(postgresql, tmp_path):
    with closing(Lab(tmp_path, postgresql.new_database())) as lab:
        experiment = lab.submit()
        other = database.Database(lab.settings.model_copy(update={"lease_seconds": 0.3}))

        def freeze_while_another_cancels():
            with other.writing() as session:
                experiments.get(session, experiment, lock=True).status = "failed"
                lab.control.cancel(experiment)

        with pytest.raises(database.UNAVAILABLE):
            freeze_while_another_cancels()
        assert lab.control.experiment(experiment).status == "cancelled"
        other.engine.dispose()


def test_results_can_be_read_from_a_full_store(local_lab):
    experiment, lease = local_lab.submit(), local_lab.claim()
    # Enough results to need new pages.
    series = [block(0, [1], metric=f"metric_{number}").series[0] for number in range(50)]
    for number in (0, 1):
        local_lab.upload(lease, number, Block(case=0, series=series))
    local_lab.control.close()
    engine = local_lab.database.engine
    engine.dispose()
    # SQLite then answers as it does on a full disk.
    event.listen(engine, "connect", lambda made, _: made.execute("PRAGMA max_page_count = 1"))
    with pytest.raises(database.UNAVAILABLE) as raised, engine.begin() as connection:
        connection.execute(text("CREATE TABLE more AS SELECT zeroblob(1000000)"))
    assert database.is_full(raised.value)
    assert local_lab.results(experiment).status == "succeeded"
    with local_lab.database.reading() as session:
        assert session.get(AnalysisRow, (experiment, ANALYSIS)) is None
