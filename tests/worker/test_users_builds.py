import shutil
import subprocess
from pathlib import Path

import pytest

from pqlab_worker import runners
from pqlab_worker.builds import ConfigurationError
from tests.support.cli import pick
from tools.native import liboqs

LATER = Path(__file__).parents[1] / "support/later_liboqs.c"
IMPOSTOR = Path(__file__).parents[1] / "support/impostor_runner.py"
QUICKLY = {"rounds": 1, "block_time": "100us"}


def later_liboqs(prefix, version):
    (prefix / "lib64").mkdir(parents=True)
    flags = ["-shared", "-fPIC", f'-DVERSION="{version}"']
    subprocess.run(["cc", *flags, LATER, "-o", prefix / "lib64/liboqs.so"], check=True)
    return str(prefix)


def test_a_users_static_liboqs_is_measured_in_place_of_ours(pqlab):
    prefix = pqlab.environment["PQLAB_LIBOQS_PREFIX"] = str(liboqs.build().build)
    found = pqlab.run(workload="kem", matrix={"algorithm": ["ML-KEM-768", "HQC-128"]}, **QUICKLY)
    encaps = pick(found["results"], "encaps", algorithm="ML-KEM-768", implementation="liboqs")
    assert encaps["details"]["library"] == f"liboqs 0.13.0 at {prefix}"
    assert pick(found["results"], "ciphertext_size", algorithm="HQC-128")["median"] == 4433
    assert found["provenance"][0]["runners"]["liboqs"]["path"] == prefix


def test_a_later_liboqs_brings_its_own_list_of_algorithms(pqlab):
    pqlab.environment["PQLAB_LIBOQS_PREFIX"] = later_liboqs(pqlab.folder / "my build", "0.16.0")

    def measured(workload):
        matrix = {"algorithm": "*", "implementation": "liboqs"}
        results = pqlab.run(workload=workload, matrix=matrix, **QUICKLY)["results"]
        return [(r["case"]["algorithm"], r["mean"]) for r in results if "public" in r["metric"]]

    # This FrodoKEM has other sizes than the one that pqlab knows by that name.
    assert measured("kem") == [("Brand-New", 24), ("FrodoKEM-640-AES-liboqs-0.16.0", 24)]
    assert measured("signature") == [("SLH-DSA-SHA2-128f", 24)]


def test_named_builds_are_paired_in_one_experiment(pqlab):
    old = shutil.copy(runners.BUNDLE / "pqlab-liboqs-portable.so", pqlab.folder / "liboqs.so.8")
    ssl = shutil.copy(runners.BUNDLE / "pqlab-openssl.so", pqlab.folder / "libcrypto.so")
    builds = f"old={old}:new={runners.BUNDLE}/pqlab-primitives:ssl-3.6={Path(ssl).name}"
    pqlab.environment["PQLAB_BUILDS"] = builds
    found = pqlab.run(
        workload="kem",
        matrix={"algorithm": "ML-KEM-768", "implementation": ["old", "new", "ssl-3.6"]},
        baseline={"implementation": "old"},
        **QUICKLY,
    )
    assert pick(found["comparisons"], "encaps", implementation="new")["paired"]
    details = {r["case"]["implementation"]: r["details"] for r in found["results"]}
    assert details["old"]["library"] == f"liboqs 0.13.0 at {old}"
    assert details["new"]["library"] == "liboqs 0.13.0"
    assert details["ssl-3.6"]["agrees_with"] == ["new", "old"]


def test_a_named_build_is_what_is_measured_and_only_under_its_name(pqlab):
    pqlab.environment["PQLAB_BUILDS"] = f"mine={IMPOSTOR}"

    def metrics(**levels):
        matrix = {"algorithm": "ML-KEM-512", **levels}
        found = pqlab.run(workload="kem", matrix=matrix, **QUICKLY)["results"]
        return [each["metric"] for each in found if each["unit"] != "cycles"]

    # Unlike ours, that runner gives no sizes.
    assert metrics(implementation="mine") == ["keygen", "encaps", "decaps"]
    assert "public_key_size" in metrics()


def test_a_users_runner_takes_precedence_under_its_own_name(pqlab):
    pqlab.environment["PQLAB_RUNNERS"] = str(IMPOSTOR)
    found = pqlab.run(workload="kem", matrix={"algorithm": "ML-KEM-512"}, **QUICKLY)
    case = found["results"][0]["case"]
    assert (case["implementation"], case["key_form"]) == ("impostor", None)


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("PQLAB_BUILDS", "/opt/liboqs", "is not NAME=PATH"),
        ("PQLAB_BUILDS", "a b={runner}", "is not NAME=PATH"),
        ("PQLAB_BUILDS", "a={runner}:a={runner}", "a is named twice"),
        ("PQLAB_BUILDS", "AWS_LC={runner}", "the name AWS_LC is taken"),
        ("PQLAB_BUILDS", "a={folder}/absent", "absent: it does not exist"),
        ("PQLAB_BUILDS", "a={folder}/text.so", "cannot load it"),
        ("PQLAB_BUILDS", "a={folder}/text.a", "cannot link text.a"),
        ("PQLAB_BUILDS", "a={bundle}/pqlab-matrix", "offers no KEM and no signature"),
        ("PQLAB_LIBOQS_PREFIX", "{folder}", "neither it nor its lib folder holds"),
        ("PQLAB_LIBOQS_PREFIX", "{bundle}/pqlab-openssl.so", "holds no liboqs"),
        ("PQLAB_LIBOQS_PREFIX", "{folder}/old", "this is liboqs 0.12.0; 0.13 or later is needed"),
    ],
)
def test_a_build_that_cannot_be_had_stops_the_worker(
    monkeypatch, tmp_path, variable, value, message
):
    for name in ("text.so", "text.a"):
        (tmp_path / name).write_text("not a library")
    if "old" in value.split("/"):
        later_liboqs(tmp_path / "old", "0.12.0")
    monkeypatch.setattr(runners, "paths", lambda: [runners.BUNDLE / "pqlab-primitives"])
    places = {"runner": IMPOSTOR, "folder": tmp_path, "bundle": runners.BUNDLE}
    monkeypatch.setenv(variable, value.format(**places))
    with pytest.raises(ConfigurationError) as refusal:
        runners.discover()
    assert message in str(refusal.value)


def test_the_command_line_calls_that_bad_input(pqlab):
    pqlab.environment["PQLAB_LIBOQS_PREFIX"] = "absent"
    assert "PQLAB_LIBOQS_PREFIX" in pqlab("run", "quickstart", status=2).stderr
