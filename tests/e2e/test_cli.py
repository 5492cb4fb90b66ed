import csv
import json
import signal
from contextlib import closing

import psutil
import pytest

from tests.support.cli import Pqlab, pick, until
from tests.support.lab import PAIR
from tests.support.server import Server

ENDLESS = json.dumps(PAIR | {"rounds": 1000})


def test_quickstart_measures_real_algorithms(pqlab):
    printed = pqlab("run", "quickstart", "--rounds", 5, "--format", "json").stdout
    kems, signatures = map(json.loads, printed.splitlines())
    assert (kems["status"], signatures["status"]) == ("succeeded", "succeeded")
    assert pick(kems["results"], "ciphertext_size", algorithm="ML-KEM-768")["median"] == 1088
    assert pick(signatures["results"], "signature_size", algorithm="ML-DSA-65")["mean"] == 3309

    encaps = pick(kems["results"], "encaps", algorithm="ML-KEM-768")
    assert (encaps["n"], encaps["unit"], encaps["source"]) == (5, "ns", "measured")
    assert encaps["ci"][0] <= encaps["median"] <= encaps["ci"][1]
    assert encaps["details"]["known_answers"] == "passed"
    assert pick(kems["comparisons"], "encaps", algorithm="ML-KEM-768")["p"] is not None
    assert pick(signatures["results"], "sign", algorithm="Ed25519")["statistic"] == "median"
    for rows in (signatures["results"], signatures["comparisons"]):
        assert pick(rows, "sign", algorithm="ML-DSA-44")["statistic"] == "mean"
    assert kems["provenance"][0]["runners"]["primitives"]["liboqs"] == "0.13.0"

    assert json.loads(pqlab("show", kems["id"], "--format", "json").stdout) == kems
    table = pqlab("show", kems["id"]).stdout
    for words in ("against X25519", "per second", "1,184 B", "37.0×", "higher", "95% intervals"):
        assert words in table


def test_a_users_text_stays_text(pqlab):
    name = "=SUM(1)[bold]\u2028x[/] {0}"
    found = pqlab.run(**PAIR, name=name, rounds=1)
    assert "=SUM(1)[bold]" in pqlab("list").stdout
    rows = list(csv.DictReader(pqlab("show", found["id"], "--format=csv").stdout.split("\n")))
    assert {row["name"] for row in rows} == {"'" + name}
    assert len(rows) == len(found["results"])


def test_a_mistake_in_the_second_experiment_stops_the_first_from_running(pqlab):
    text = pqlab("preset", "quickstart").stdout.replace("ML-DSA-44", "ML-DSA-45")
    (pqlab.folder / "mine.yaml").write_text(text)
    said = pqlab("run", "mine.yaml", status=2).stderr
    assert "mine.yaml: experiment 2: matrix.algorithm[2]: unknown algorithm 'ML-DSA-45'" in said
    assert "cases" in pqlab("run", "kems", "--dry-run").stdout
    assert pqlab("list", "--format=json").stdout == ""


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run quikstart", "did you mean 'quickstart'?"),
        ("run absent.yaml", "absent.yaml: cannot read it"),
        ("show ../tokens", "no experiment has the id"),
        ("catalog signatures", "did you mean 'signature'?"),
        ("list --server localhost", "not a server's URL"),
        ("list --server http://127.0.0.1:1", "set PQLAB_TOKEN"),
        ("worker --pool a_b", "--pool"),
    ],
)
def test_bad_input_is_one_line_and_exit_2(pqlab, arguments, words):
    (line,) = pqlab(*arguments.split(), status=2).stderr.splitlines()
    assert words in line


def test_the_catalog_lists_factors_metrics_and_algorithms(pqlab):
    printed = pqlab("catalog", "signature").stdout
    assert all(words in printed for words in ("message_size", "signature_size", "FIPS 204"))


def measuring(pqlab):
    """A run that has finished a round, and the processes under it."""
    (pqlab.folder / "endless.json").write_text(ENDLESS)
    run = pqlab.start("run", "endless.json", "--format=json")
    assert run.stderr.readline().startswith("running")
    until(lambda: json.loads(pqlab("list", "--format=json").stdout)["rounds_done"], "a round")

    def worker_and_runner():
        found = psutil.Process(run.pid).children(recursive=True)
        return len(found) == 2 and found

    return run, until(worker_and_runner, "a runner")


def test_ctrl_c_keeps_the_finished_rounds_and_leaves_no_process(pqlab):
    run, processes = measuring(pqlab)
    run.send_signal(signal.SIGINT)
    found = json.loads(run.communicate()[0])
    assert (run.returncode, found["status"]) == (130, "cancelled")
    assert found["results"][0]["n"] >= 1
    assert not [process for process in processes if process.is_running()]


def test_workers_stop_even_if_the_command_is_killed_outright(pqlab):
    run, processes = measuring(pqlab)
    run.kill()
    _, alive = psutil.wait_procs(processes, timeout=60)
    assert all(process.status() == "zombie" for process in alive)


def test_cancelling_from_another_terminal_ends_the_run(pqlab):
    run, _ = measuring(pqlab)
    pqlab("cancel", json.loads(pqlab("list", "--format=json").stdout)["id"])
    assert (json.loads(run.communicate()[0])["status"], run.returncode) == ("cancelled", 1)


def test_a_standing_worker_needs_only_a_url_a_token_and_its_pools_name(pqlab, tmp_path_factory):
    server = Server(pqlab)
    token = pqlab("token", "create", "--role", "worker").stdout
    with closing(Pqlab(tmp_path_factory.mktemp("elsewhere"), PQLAB_TOKEN=token)) as elsewhere:
        first = elsewhere.start("worker", "--server", server.url, "--pool", "rack")
        until(lambda: len(server.get("/catalog")["pools"]) == 2, "the pool")
        experiment = server.submit(**PAIR, targets=["rack"], rounds=12, spread="3s")
        server.after_a_round(experiment)
        first.terminate()
        assert first.wait() != 0
        elsewhere.start("worker", "--server", server.url, "--pool", "rack")
        found = server.assert_each_round_once(experiment, 12)
        assert {result["target"] for result in found["results"]} == {"rack"}
        assert not (elsewhere.folder / "home").exists()
