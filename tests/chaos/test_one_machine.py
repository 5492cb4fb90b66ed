import json
import sqlite3
from contextlib import closing

from tests.support.cli import until
from tests.support.lab import PAIR
from tests.support.server import Server


def test_of_two_runs_on_one_home_one_is_killed_and_a_server_finishes_it(pqlab):
    pqlab.environment |= {"PQLAB_LEASE_SECONDS": "1", "PQLAB_RECONCILE_SECONDS": "0.2"}
    for name, spread in (("killed", "4s"), ("spared", "1s")):
        experiment = PAIR | {"block_time": "1ms", "rounds": 20, "spread": spread}
        (pqlab.folder / f"{name}.json").write_text(json.dumps(experiment))
    killed = pqlab.start("run", "killed.json")
    spared = pqlab.start("run", "spared.json", "--format=json")
    experiment_id = killed.stderr.readline().split()[1].rstrip(":")
    with closing(sqlite3.connect(pqlab.folder / "home/pqlab.sqlite")) as store:
        query = "SELECT rounds_done FROM experiments WHERE id = ?"
        until(lambda: store.execute(query, [experiment_id]).fetchone()[0], "a round")
    killed.kill()

    other = json.loads(spared.communicate()[0])
    server = Server(pqlab)
    server.assert_each_round_once(other["id"], 20)
    server.assert_each_round_once(experiment_id, 20)
    assert server.get(f"/experiments/{experiment_id}/jobs")[0]["claims"] >= 2
