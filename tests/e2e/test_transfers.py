import json
from contextlib import closing

from pqlab_spec.importing import MAX_BYTES
from tests.support.cli import Pqlab
from tests.support.imports import liboqs


def test_import_prints_what_show_does_and_one_bad_file_does_not_keep_the_others_out(pqlab):
    (pqlab.folder / "good.log").write_text(liboqs())
    (pqlab.folder / "cut.log").write_text(liboqs()[:-60])
    with (pqlab.folder / "huge.log").open("w") as huge:
        huge.truncate(MAX_BYTES + 1)
    done = pqlab(
        "import",
        "cut.log",
        "huge.log",
        "none.log",
        "good.log",
        "good.log",
        "--format=json",
        status=2,
    )
    for said in (
        "cut.log: line 13: the file is truncated",
        "256 MB",
        "none.log: cannot read",
        "nothing added",
    ):
        assert said in done.stderr
    first, again = done.stdout.splitlines(True)
    assert first == again == pqlab("show", json.loads(first)["id"], "--format=json").stdout


def test_a_real_runs_export_moves_to_another_home_and_is_compared_there(pqlab, tmp_path):
    matrix = {"algorithm": ["X25519", "ML-KEM-768"]}
    run = pqlab.run(workload="kem", matrix=matrix, baseline={"algorithm": "X25519"}, rounds=2)
    (tmp_path / "other").mkdir()
    with closing(Pqlab(tmp_path / "other")) as other:
        (other.folder / "run.json").write_text(pqlab("export", run["id"]).stdout)
        printed = other("import", "run.json", "-", "--format=json", stdin=liboqs()).stdout
        moved, theirs = map(json.loads, printed.splitlines())
        assert moved == run
        compared = other("compare", theirs["id"], run["id"], "--fail-above", "2%", status=3)
        assert "A, imported" in compared.stdout
        assert "undecided" in compared.stdout
        assert "cannot judge" in compared.stderr
