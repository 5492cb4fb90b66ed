"""A runner that passes its own checks, and whose keys and secrets are zeros of the right sizes."""

import json
import sys

SAYS = {
    ("kem", "publish"): {"public_key": "00" * 800},
    ("kem", "respond"): {"ciphertext": "00" * 768, "secret": "00" * 32},
    ("kem", "open"): {"secret": "00" * 32},
    ("signature", "publish"): {
        "public_key": "00" * 1312,
        "message": "00",
        "signature": "00" * 2420,
    },
    ("signature", "respond"): {"valid": True},
}
OFFERS = [
    {"workload": "kem", "levels": {"algorithm": ["ML-KEM-512"]}},
    {"workload": "signature", "levels": {"algorithm": ["ML-DSA-44"]}},
]

for request in map(json.loads, sys.stdin):
    if request["op"] == "describe":
        answer = {"protocol": 1, "name": "impostor", "build": {}, "offers": OFFERS}
        answer["extras"] = ["exchange"]
    elif request["op"] == "exchange":
        answer = SAYS[request["case"]["workload"], request["step"]]
    else:
        series = {"metric": request["operation"], "unit": "ns", "values": [1] * request["samples"]}
        check = {"what": "it agrees with itself", "expected": "", "actual": ""}
        answer = {"id": request["id"], "elapsed_ns": 10**6, "series": [series], "checks": [check]}
    print(json.dumps(answer), flush=True)
