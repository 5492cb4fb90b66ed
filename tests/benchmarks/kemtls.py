"""Our handshakes against rustls's, and the emulated link against its settings and the model."""

from statistics import median, quantiles

from tests.benchmarks.common import Figure, fresh_pqlab
from tests.support.cli import pick
from tests.support.handshakes import measure

SIDES = ("client_cpu", "server_cpu")
STUDY = {
    "key_exchange": "P-521+HQC-256",
    "authentication": "P-521+Dilithium5",
    "intermediate_ca": "P-384+Dilithium3",
    "root_ca": "P-521+Dilithium5",
}
LEVEL_1 = {"key_exchange": "P-256+BIKE-L1", "authentication": "P-256+Dilithium2"}
MODELLED = {
    "pqtls": {},
    "kemtls-pdk": {"protocol": "kemtls-pdk"},
    "mutual kemtls": {"protocol": "kemtls", "mutual": True},
    "pqtls at level 5": STUDY,
    "pqtls at 1 Mbit/s": {"bandwidth_kbps": 1000},
    "a 200 kB page": {"response_bytes": 200_000},
}


def figures():
    yield from _cpu()
    yield from _sizing()
    yield from _link()
    yield from _model()
    yield from _loss()


def _cpu():
    with fresh_pqlab() as pqlab:
        matrix = {"protocol": ["pqtls", "rustls"]}
        done = pqlab.run(workload="kemtls", matrix=matrix, rounds=20, block_time="40ms")
    results = [row for row in done["results"] if row["unit"] == "ns"]
    ours, theirs = (
        sum(pick(results, side, protocol=protocol)["median"] for side in SIDES)
        for protocol in matrix["protocol"]
    )
    cryptography = sum(row["median"] for row in results if row["part"])
    yield Figure("pqtls's CPU time over rustls's, both ends", ours / theirs, at_most=1.1)
    yield Figure("share of it that is cryptography", cryptography / ours, at_least=0.9)
    found = measure(100, **STUDY | LEVEL_1)
    cryptography = sum(median(values) for key, values in found.items() if isinstance(key, tuple))
    share = cryptography / sum(median(found[side]) for side in SIDES)
    yield Figure("the same with the study's fastest algorithms", share, at_least=0.9)


def _sizing():
    """Whether `server_cpu` is the same on every network, and what a load test adds to it."""
    ecdsa = {"protocol": "rustls", "authentication": "ECDSA-P-256"}
    with fresh_pqlab() as pqlab:
        matrix = ecdsa | {"network": ["model", "loopback", "emulated"]}
        done = pqlab.run(workload="kemtls", matrix=matrix, baseline={"network": "model"})
    for row in done["comparisons"]:
        if (row["metric"], row["unit"]) == ("server_cpu", "ns"):
            what = f"server_cpu on {row['case']['network']} over that on the model"
            yield Figure(what, row["ratio"], 0.95, 1.05)
    for name, levels in {"ECDSA": ecdsa, "RSA": ecdsa | {"authentication": "RSA-2048"}}.items():
        alone = median(measure(100, **levels)["server_cpu"]) / 1e3
        load = measure(5, clients=16, duration=0.2, response_bytes=0, **levels)
        runs = zip(load["server_busy"], load["handshakes_per_second"], strict=True)
        yield Figure(f"µs of server_cpu, {name}", alone)
        yield Figure("the same, a connection under load", median(1e6 * b / r for b, r in runs))


def _link():
    """With what waking from it costs, since the CPU times are those of warm handshakes."""
    found = measure(40, network="emulated", protocol="pqtls-cached")
    samples = zip(found["time_to_send"], *(found[side] for side in SIDES), strict=True)
    error = median(total - client - server for total, client, server in samples) / 1e6 - 50
    yield Figure("ms that the link adds to a round trip of 50", error, at_least=-1, at_most=1)


def _model():
    for name, levels in MODELLED.items():
        model, emulated = (measure(5, network=each, **levels) for each in ("model", "emulated"))
        for metric in ("time_to_send", "time_to_response"):
            ratio = median(model[metric]) / median(emulated[metric])
            yield Figure(f"model over emulated, {name}, {metric}", ratio, 0.95, 1.05)


def _loss():
    for network, samples in (("emulated", 100), ("model", 1000)):
        times = measure(samples, network=network, rtt_ms=20, loss=0.03)["time_to_response"]
        tail = quantiles(times, n=20)[-1] / median(times)
        yield Figure(f"95th percentile over median at 3% loss, {network}", tail, at_least=1.2)
