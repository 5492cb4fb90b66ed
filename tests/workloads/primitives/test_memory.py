import re
import subprocess
from pathlib import Path

import pytest

from tests.support.cli import pick
from tests.support.tools import program
from tools.native import liboqs

OPERATIONS = {"kem": ("keygen", "encaps", "decaps"), "signature": ("keygen", "sign", "verify")}
# pqlab's frames above the call, and the C library's above main, differ by less than this.
FRAMES = 1024


@pytest.fixture(scope="module")
def massif(tmp_path_factory):
    """The peak heap and stack that Valgrind finds in a C program that makes one call."""
    valgrind, folder = program("valgrind"), tmp_path_factory.mktemp("massif")
    build, source = liboqs.build().build, Path(__file__).with_name("one_call.c")
    # Binding a symbol on its first use would take kilobytes of stack, deep inside the call.
    flags = ["-O2", "-s", f"-I{build}/include", "-pthread", "-Wl,-z,now"]
    subprocess.run(["cc", *flags, source, build / "lib/liboqs.a"], cwd=folder, check=True)

    def peak(algorithm, operation, field, *options):
        options += ("--peak-inaccuracy=0", "--depth=1", "--massif-out-file=found", "--quiet")
        command = [valgrind, "--tool=massif", *options, "./a.out", algorithm, operation, "state"]
        subprocess.run(command, cwd=folder, check=True)
        return max(map(int, re.findall(rf"{field}=(\d+)", (folder / "found").read_text())))

    def peaks(algorithm, operation):
        stack = peak(algorithm, operation, "mem_stacks_B", "--stacks=yes", "--heap=no")
        heap, idle = (peak(algorithm, each, "mem_heap_B") for each in (operation, "none"))
        return {"stack": stack, "heap": heap - idle}

    return peaks


@pytest.mark.parametrize(
    ("workload", "algorithm"), [("kem", "ML-KEM-768"), ("signature", "ML-DSA-65")]
)
def test_peak_memory_is_what_massif_finds(pqlab, massif, workload, algorithm):
    results = pqlab.run(workload=workload, matrix={"algorithm": algorithm}, rounds=1)["results"]
    ours = {
        metric: [pick(results, metric, {"operation": o})["median"] for o in OPERATIONS[workload]]
        for metric in ("stack", "heap")
    }
    theirs = [massif(algorithm, operation) for operation in OPERATIONS[workload]]
    assert ours["heap"] == [each["heap"] for each in theirs]
    assert ours["stack"] == pytest.approx([each["stack"] for each in theirs], abs=FRAMES)
    assert min(ours["heap"]) > 0
    assert pick(results, "stack")["median"] == max(ours["stack"])


def test_a_loaded_librarys_heap_is_seen_and_only_a_jobs_first_rounds_measure_memory(pqlab):
    matrix = {"algorithm": "ML-KEM-768", "implementation": ["openssl", "go"]}
    results = pqlab.run(workload="kem", matrix=matrix, rounds=6, block_time="100us")["results"]
    heap = pick(results, "heap", {"operation": "encaps"}, implementation="openssl")
    # Parsing the key expands its matrix: nine polynomials of 256 two-byte coefficients.
    assert (heap["median"] > 9 * 512, heap["n"]) == (True, 5)
    assert pick(results, "encaps", implementation="openssl")["n"] == 6
    assert {r["case"]["implementation"] for r in results if r["metric"] == "stack"} == {"openssl"}
