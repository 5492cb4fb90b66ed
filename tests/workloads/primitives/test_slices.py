"""A worker may ask for any slice again, even after the case's last."""

import subprocess

import pytest

from pqlab_spec.runner import Measure, RunnerCase
from pqlab_worker import answers
from pqlab_worker.runners import BUNDLE


def take(runner, workload, factors, slices, last=False):
    """The values by metric of each (operation, seed), from one process. Raises CaseError."""
    case = RunnerCase(id=0, workload=workload, factors=factors, round_seed=1, scratch=".")
    requests = [
        Measure(id=n, case=case, operation=operation, warmup=1, samples=6, seed=seed, last=last)
        for n, (operation, seed) in enumerate(slices)
    ]
    lines = "\n".join(request.model_dump_json() for request in requests).encode()
    said = subprocess.run([BUNDLE / runner], input=lines, stdout=subprocess.PIPE, check=True).stdout
    pairs = zip(requests, said.splitlines(), strict=True)
    return [{s.metric: s.values for s in answers.accept(*pair).series} for pair in pairs]


def test_a_slice_signs_the_same_whichever_slices_were_repeated_before_it():
    def sizes(keygen_seeds, sign_seeds):
        """Those of Falcon's signatures depend on the key, the message and the randomness."""
        slices = [("keygen", s) for s in keygen_seeds] + [("sign", s) for s in sign_seeds]
        factors = {"algorithm": "Falcon-512", "message_size": 32}
        return take("pqlab-primitives", "signature", factors, slices)[-1]["signature_size"]

    once = sizes([30, 10, 20], [40, 50])
    assert sizes([30, 10, 20, 10, 30], [40, 50, 40, 50]) == once
    assert sizes([31, 11, 21], [40, 50]) != once


@pytest.mark.parametrize(
    ("runner", "implementation"), [("pqlab-primitives", "aws-lc"), ("pqlab-primitives-go", "circl")]
)
@pytest.mark.parametrize("last", [False, True])
def test_operations_may_come_in_any_order(runner, implementation, last):
    for workload, algorithm, making, using in (
        ("kem", "ML-KEM-768", "encaps", "decaps"),
        ("signature", "ML-DSA-44", "sign", "verify"),
    ):
        factors = {"algorithm": algorithm, "implementation": implementation, "key_form": "object"}
        order = [using, "keygen", using, making, "keygen", making, using]
        found = take(runner, workload, factors, [(operation, 1) for operation in order], last)
        assert [len(each[op]) for op, each in zip(order, found, strict=True)] == [6] * len(order)
