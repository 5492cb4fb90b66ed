"""What is refused before any board is touched."""

import pytest

from pqlab.errors import BadInputError
from pqlab.experiments import plan
from pqlab_agent import emulation
from pqlab_agent.agent import Agent
from pqlab_agent.options import Options
from pqlab_spec.catalog import Pool
from pqlab_spec.experiment import ExperimentSpec


def planned(matrix, workload="embedded", **options):
    described = Agent(Options(**options)).describe()
    pools = {"local": Pool(name="local", launched=True, last_seen=None, runners=[described])}
    return plan.make(ExperimentSpec(workload=workload, matrix=matrix), pools)


@pytest.fixture
def small_image(image_of, tmp_path):
    """A user's build that can give an algorithm 20,000 B."""
    image = image_of("rv32", "Os")
    room = b'"stack":%d,' % image.build.stack
    data = image.path.read_bytes()
    assert data.count(room) == 1
    (path := tmp_path / "mine.bin").write_bytes(
        data.replace(room, b'"stack":20000,'.ljust(len(room)))
    )
    return path


def test_an_algorithm_too_large_for_the_chip_is_refused_or_skipped(small_image):
    own = {"optimization": "Os"}
    for matrix, workload in (
        ({"algorithm": "ML-DSA-44"}, "embedded"),
        ({"authentication": "ML-DSA-44"}, "embedded-channel"),
    ):
        with pytest.raises(BadInputError, match=r"too large for the rv32.* 20,000 B"):
            planned(own | matrix, workload, firmware=[small_image])
    made = planned(own | {"algorithm": "ML-*"}, firmware=[small_image])
    assert made.cases[0]["algorithm"] == "ML-KEM-512"
    assert "ML-DSA-87" in [each.case["algorithm"] for each in made.skipped]
    with pytest.raises(BadInputError, match="too large for these chips"):
        planned({"algorithm": "Classic-McEliece-348864"})


def test_a_users_image_displaces_every_bundled_one_for_its_chip(small_image):
    with pytest.raises(BadInputError, match="built with optimization Os, not Og"):
        planned({"algorithm": "P-256"}, firmware=[small_image])


def test_a_missing_emulator_is_refused_with_the_way_to_get_it(image_of, monkeypatch):
    image_of("esp32")
    monkeypatch.setattr(emulation.programs, "find", lambda program: None)
    with pytest.raises(BadInputError, match=r"renode is not installed: .*renode-cli"):
        planned({"board": "emulated-esp32", "algorithm": "P-256"})


def test_rsa_is_a_kem_here_and_only_ml_kem_has_implementations(image_of):
    image_of("rv32")
    cases = planned({"algorithm": {"kind": "signature"}}).cases
    assert {case["algorithm"].split("-")[0] for case in cases} == {"ML", "ECDSA"}
    assert {case["implementation"] for case in cases} == {None}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["esp32-quick", "--port", "absent"], "the port absent does not exist"),
        (["esp32-quick", "--port", "a,a"], "name each port once"),
        (["esp32-quick", "--flash"], "name the board with --port"),
        (["esp32-quick", "--firmware", __file__], "is not pqlab firmware"),
    ],
)
def test_bad_options_are_bad_input(pqlab, arguments, message):
    assert message in pqlab("run", *arguments, status=2).stderr
