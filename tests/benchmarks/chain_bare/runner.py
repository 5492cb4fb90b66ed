"""A runner whose `total` is a loop of nothing but a library's calls to sign and verify.

A loop has one key and one timer. It signs `length` messages, each `growth` bytes longer than the
last, and after each verifies that one or all so far, as the next process of a line would.
"""

import json
import os
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, mldsa, padding, rsa

SIZES = {"Ed25519": 64, "RSA-2048": 256, "ECDSA-P-256": 64, "ML-DSA-44": 2420}
SIGNED_IN_A_LINK = 51


@cache
def python_key(signature):
    sha256 = hashes.SHA256()
    if signature == "RSA-2048":
        return rsa.generate_private_key(65537, 2048), (
            padding.PSS(padding.MGF1(sha256), 222),
            sha256,
        )
    if signature == "ECDSA-P-256":
        return ec.generate_private_key(ec.SECP256R1()), (ec.ECDSA(sha256),)
    kind = ed25519.Ed25519PrivateKey if signature == "Ed25519" else mldsa.MLDSA44PrivateKey
    return kind.generate(), ()


def python_loop(signature, length, size, growth, every):
    key, options = python_key(signature)
    sign, verify = key.sign, key.public_key().verify
    messages = [os.urandom(size + n * growth) for n in range(length)]
    signatures = []
    start = time.perf_counter_ns()
    for n in range(length):
        for earlier in range(0 if every else max(n - 1, 0), n):
            verify(signatures[earlier], messages[earlier], *options)
        signatures.append(sign(messages[n], *options))
    return time.perf_counter_ns() - start


@cache
def compiled(language):
    command = Path(os.environ["BARE_LOOPS"], language)
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def loops(case, count):
    signature, plain = case["signature"], case["format"] == "plain"
    size, growth = (case["payload"], SIZES[signature]) if plain else (SIGNED_IN_A_LINK, 0)
    shape = signature, case["length"], size, growth, int(case["verify"] == "all")
    if case["language"] == "bare-python":
        return [python_loop(*shape) for _ in range(count)]
    process = compiled(case["language"])
    print(*shape, count, file=process.stdin, flush=True)
    return list(map(int, process.stdout.readline().split()))


for request in map(json.loads, sys.stdin):
    if request["op"] == "describe":
        levels = {"language": ["bare-cpp", "bare-go", "bare-python"], "signature": list(SIZES)}
        offers = [{"workload": "chain", "levels": levels}]
        reply = {"protocol": 1, "name": "chain-bare", "build": {}, "offers": offers}
    else:
        times = loops(request["case"]["factors"], request["warmup"] + request["samples"])
        kept = times[request["warmup"] :]
        # A loop ends its process at a signature that does not verify.
        finished = {"what": "loops", "expected": str(request["samples"]), "actual": str(len(kept))}
        reply = {
            "id": request["id"],
            "elapsed_ns": sum(times),
            "series": [{"metric": "total", "unit": "ns", "values": kept}],
            "checks": [finished],
        }
    print(json.dumps(reply), flush=True)
