"""The sizes in Tables 3 to 6 and 8 to 11 of Nascimento's thesis (UFSC, 2024)."""

import pytest

from tests.support.cli import pick
from tests.support.handshakes import measure

# Public key and ciphertext.
KEMS = {
    "P-256+HQC-128": (2314, 4498),
    "P-256+BIKE-L1": (1606, 1638),
    "P-256+Classic-McEliece-348864": (261185, 161),
    "P-384+HQC-192": (4619, 9075),
    "P-384+BIKE-L3": (3180, 3212),
    "P-384+Classic-McEliece-460896": (524257, 253),
    "P-521+HQC-256": (7378, 14554),
    "P-521+BIKE-L5": (5255, 5287),
    "P-521+Classic-McEliece-6688128": (1045125, 341),
}
# Public key and signature. The DER of ECDSA varies by a few bytes.
SIGNATURES = {
    "P-256+Dilithium2": (1379, 2494),
    "P-384+Dilithium3": (2051, 3399),
    "P-521+Dilithium5": (2727, 4737),
}


def auth_bytes(protocol, authentication):
    (value,) = measure(protocol=protocol, authentication=authentication)["auth_bytes"]
    return value


@pytest.mark.parametrize("name", KEMS)
def test_kemtls_authenticates_with_the_key_and_pdk_with_the_ciphertext(name):
    assert (auth_bytes("kemtls", name), auth_bytes("kemtls-pdk", name)) == KEMS[name]


@pytest.mark.parametrize("name", SIGNATURES)
def test_tls_authenticates_with_key_and_signature_and_cached_tls_with_the_signature(name):
    key, signature = SIGNATURES[name]
    assert auth_bytes("pqtls", name) == pytest.approx(key + signature, abs=3)
    assert auth_bytes("pqtls-cached", name) == pytest.approx(signature, abs=3)


def test_the_hybrid_kems_have_the_studys_sizes_and_a_part_for_each_half(pqlab):
    names = [name for name in KEMS if "McEliece" not in name or "348864" in name]
    matrix = {"algorithm": [*names, "X25519MLKEM768", "X25519"]}
    results = pqlab.run(workload="kem", matrix=matrix, rounds=1, block_time="100us")["results"]
    for name in names:
        sizes = (pick(results, f"{of}_size", algorithm=name) for of in ("public_key", "ciphertext"))
        assert tuple(size["mean"] for size in sizes) == KEMS[name]
    assert_halves(results, [*names, "X25519MLKEM768"], ("keygen", "encaps", "decaps"))


def test_the_hybrid_signatures_have_the_studys_sizes_and_a_part_for_each_half(pqlab):
    matrix = {"algorithm": [*SIGNATURES, "Ed25519"]}
    results = pqlab.run(workload="signature", matrix=matrix, rounds=1, block_time="1ms")["results"]
    for name, (key, signature) in SIGNATURES.items():
        assert pick(results, "public_key_size", algorithm=name)["mean"] == key
        size = pick(results, "signature_size", algorithm=name)["mean"]
        assert size == pytest.approx(signature, abs=3)
    assert_halves(results, SIGNATURES, ("keygen", "sign", "verify"))


def assert_halves(results, hybrids, operations):
    halves = (r for r in results if "half" in r["part"])
    parts = {(r["case"]["algorithm"], r["metric"], r["part"]["half"]) for r in halves}
    halves = ("classical", "post-quantum")
    assert parts == {(name, op, half) for name in hybrids for op in operations for half in halves}


def test_auth_time_is_the_sum_that_the_studys_tables_define():
    for protocol, sides in {
        "kemtls": ["client_cpu"],
        "kemtls-pdk": ["client_cpu", "server_cpu"],
        "pqtls": ["client_cpu", "server_cpu"],
        "pqtls-cached": ["client_cpu", "server_cpu"],
    }.items():
        found = measure(protocol=protocol)
        assert found["auth_time"] == [sum(found[s, "server authentication"][0] for s in sides)]


def test_handshake_bytes_leave_the_page_out():
    for protocol in ("kemtls", "rustls-resumed"):
        small, large = (measure(protocol=protocol, response_bytes=n) for n in (0, 300_000))
        assert (small["bytes_up"], small["bytes_down"]) == (large["bytes_up"], large["bytes_down"])


def test_a_cached_chain_is_verified_again_only_on_request():
    for protocol in ("pqtls-cached", "kemtls-pdk"):
        assert not measure(protocol=protocol)["client_cpu", "chain"]
        assert measure(protocol=protocol, reverify_cached=True)["client_cpu", "chain"]


@pytest.mark.parametrize(("leaf", "size"), [("ECDSA-P-256", 2123), ("ML-DSA-65", 16_898)])
def test_a_leaf_named_alone_has_a_whole_chain_of_its_kind(leaf, size):
    (sent,) = measure(protocol="rustls", authentication=leaf)["bytes_down"]
    assert sent == pytest.approx(size, abs=6)  # the DER of three ECDSA signatures varies
