"""Real experiments at default settings, through a real server and a standing worker."""

import sqlite3
from contextlib import closing, contextmanager
from subprocess import DEVNULL

from tests.support.cli import Pqlab, until
from tests.support.liboqs_tools import build
from tests.support.server import Server

# Each kind's experiment, and its runs for every 100 of the first.
KINDS = {
    "KEMs": (
        100,
        {
            "workload": "kem",
            "matrix": [
                {"algorithm": ["X25519", "ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"]},
                {"algorithm": "ML-KEM-768", "replicate": 2},
            ],
            "baseline": [
                {"where": {"replicate": 2}, "use": {"replicate": 1}},
                {"where": {"replicate": 1}, "use": {"algorithm": "X25519"}},
            ],
        },
    ),
    "signatures": (
        100,
        {
            "workload": "signature",
            "matrix": [
                {"algorithm": ["Ed25519", "ML-DSA-44"]},
                {"algorithm": "ML-DSA-44", "replicate": 2},
            ],
            "baseline": [
                {"where": {"replicate": 2}, "use": {"replicate": 1}},
                {"where": {"replicate": 1}, "use": {"algorithm": "Ed25519"}},
            ],
        },
    ),
    # A C runner of liboqs's ML-KEM-768, and a build of it that spins for 2% of each call's time.
    "slowdown": (
        50,
        {
            "workload": "kem",
            "matrix": {"algorithm": "bare", "implementation": ["before", "slower"]},
            "baseline": {"implementation": "before"},
        },
    ),
    "a slow primitive": (
        30,
        {
            "workload": "signature",
            "matrix": {"algorithm": ["Ed25519", "SPHINCS+-SHA2-192f-simple"]},
            "baseline": {"algorithm": "Ed25519"},
        },
    ),
    "a loopback handshake": (
        30,
        {
            "workload": "kemtls",
            "matrix": {"protocol": ["pqtls", "kemtls"], "network": "loopback"},
            "baseline": {"protocol": "pqtls"},
        },
    ),
    "Matrix": (
        30,
        {
            "workload": "matrix",
            "matrix": {"mode": ["classical", "hybrid"], "room": "small"},
            "baseline": {"mode": "classical"},
        },
    ),
    "a chain": (
        30,
        {
            "workload": "chain",
            "matrix": {"signature": ["Ed25519", "ML-DSA-44"]},
            "baseline": {"signature": "Ed25519"},
        },
    ),
}
BESIDE_LOAD = ("KEMs", "signatures", "slowdown")
# This share of each kind's runs finds no history of the testbed.
NEW_HOMES = 0.3


@contextmanager
def laboratory(folder):
    """Its home is `folder`/home, which keeps every run."""
    with closing(Pqlab(folder)) as pqlab:
        pqlab.environment["PQLAB_BUILDS"] = ":".join(
            f"{name}={build(folder / name, percent)}"
            for name, percent in {"before": 0, "slower": 2}.items()
        )
        api = Server(pqlab)
        pqlab.environment["PQLAB_TOKEN"] = api.token
        pqlab.start("worker", "--pool=calibration", "--server", api.url, stderr=DEVNULL)
        until(lambda: len(api.get("/catalog")["pools"]) > 1, "the worker")
        yield api


def collect(api, folder, condition, kinds, count):
    """The kinds take turns, so that each spans the whole time."""
    runs = {kind: max(round(count * KINDS[kind][0] / 100), 1) for kind in kinds}
    turns = sorted(((n + 0.5) / runs[kind], kind) for kind in kinds for n in range(runs[kind]))
    with _without_history(folder):
        _run(api, [kind for at, kind in turns if at < NEW_HOMES], condition=condition, home="new")
    _run(api, [kind for at, kind in turns if at >= NEW_HOMES], condition=condition, home="used")


def _run(api, kinds, **labels):
    # All are queued first, so that the worker never idles.
    queued = [
        api.submit(**KINDS[kind][1], targets="calibration", labels=labels | {"kind": kind})
        for kind in kinds
    ]
    for experiment in queued:
        # The event stream waits without asking again and again beside the measurement.
        api.http.get(f"/experiments/{experiment}/events").raise_for_status()


@contextmanager
def _without_history(folder):
    forget = "CREATE TRIGGER forget AFTER INSERT ON cores BEGIN DELETE FROM cores; END"
    with closing(sqlite3.connect(folder / "home/pqlab.sqlite", timeout=60)) as store:
        store.executescript(f"DELETE FROM cores; {forget}")
        yield
        store.executescript("DROP TRIGGER forget")
