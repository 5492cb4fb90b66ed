"""The study's exact figures, from real messages."""

from hashlib import sha256
from itertools import product

import pytest

from tests.support.chain import CIPHERS, SHARED_SIZES

STUDY = {"format": "plain", "verify": "previous"}
# For a payload of 8 bytes: RSA, RSA encrypted, Ed25519, Ed25519 encrypted.
TABLE_2 = {
    1: (264, 292, 72, 100),
    2: (520, 548, 136, 164),
    3: (776, 804, 200, 228),
    4: (1032, 1060, 264, 292),
    5: (1288, 1316, 328, 356),
    6: (1544, 1572, 392, 420),
    7: (1800, 1828, 456, 484),
    8: (2056, 2084, 520, 548),
}


@pytest.mark.parametrize("cipher", CIPHERS[1:])
def test_the_sizes_are_those_of_table_2(chains, language, cipher):
    for length, row in TABLE_2.items():
        columns = product(("RSA-2048", "Ed25519"), ("none", cipher))
        found = [
            chains.measure(language, signature=name, encryption=each, length=length, **STUDY)
            for name, each in columns
        ]
        assert tuple(each["message_size"] for each in found) == row


@pytest.mark.parametrize(("layout", "header", "body"), [("plain", 0, 0), ("linked", 22, 40)])
def test_sizes_follow_the_formulas(chains, language, layout, header, body):
    for (name, size), cipher, payload in product(SHARED_SIZES.items(), CIPHERS, (1, 1024)):
        found = chains.measure(
            language, signature=name, encryption=cipher, payload=payload, length=3, format=layout
        )
        fixed = payload + header + (0 if cipher == "none" else 28)
        assert found["message_size"] == fixed + 3 * (size + body)
        assert found["total_bytes"] == 3 * fixed + 6 * (size + body)
        assert found["overhead"] == pytest.approx((found["message_size"] - payload) / payload)


@pytest.mark.parametrize(("layout", "cipher"), list(product(("plain", "linked"), CIPHERS)))
def test_an_empty_payload_has_no_relative_overhead(chains, language, layout, cipher):
    found = chains.measure(language, payload=0, length=2, format=layout, encryption=cipher)
    assert found["verifications"] == 1
    assert "overhead" not in found


def test_the_largest_payload_travels(chains, language):
    found = chains.measure(language, payload=16 << 20, length=2, encryption="AES-256-GCM")
    assert found["message_size"] == (16 << 20) + 22 + 2 * 104 + 28


def test_the_test_vector_is_reproduced(own_chains, language):
    folder = own_chains.key_files("Ed25519")
    folder.mkdir(parents=True)
    for process in range(3):
        (folder / str(process)).write_bytes(bytes([process + 1]) * 32)
    message = own_chains.make(language, own_chains.case(length=3, **STUDY), bytes(8), 3)
    assert len(message) == 200
    assert sha256(message).hexdigest() == (
        "c9837621e32467f4c71ca6197ef7cc48b09a6b231c1f4eff8880adee66433d78"
    )


@pytest.mark.parametrize(
    ("levels", "first"),
    [
        ({"signature": "RSA-2048"}, 6),
        ({"signature": "Ed25519"}, 24),
        ({"mtu": 1472}, 23),
        ({"payload": 1024}, 8),
        ({"payload": 28}, 24),  # 23 links fill the packet to its last byte
        ({"payload": 28, "encryption": "AES-256-GCM"}, 23),
        ({"format": "linked"}, 15),
    ],
)
def test_the_first_fragmenting_length_is_where_real_messages_split(chains, language, levels, first):
    fits, splits = (
        chains.measure(language, length=length, **STUDY | levels) for length in (first - 1, first)
    )
    assert (fits["packets", "last"], splits["packets", "last"]) == (1, 2)
    assert (fits["packets"], splits["packets"]) == (first - 1, first + 1)
    assert fits["first_fragmenting_length"] == splits["first_fragmenting_length"] == first


@pytest.mark.parametrize("levels", [{"signature": "ML-DSA-44"}, {"payload": 2000}])
def test_a_large_signature_or_payload_fragments_at_once(chains, language, levels):
    assert chains.measure(language, length=2, **levels)["first_fragmenting_length"] == 1


def test_falcon_first_fragments_at_three(chains):
    found = chains.measure("cpp", signature="Falcon-padded-512", length=3, **STUDY)
    assert (found["message_size"], found["first_fragmenting_length"]) == (8 + 3 * 666, 3)


@pytest.mark.parametrize("layout", ["plain", "linked"])
@pytest.mark.parametrize("n", [1, 2, 8, 13])
def test_each_policy_makes_its_number_of_verifications(chains, language, layout, n):
    for policy, expected in {
        "previous": n - 1,
        "all": n * (n - 1) // 2,
        "final": 2 * n - 1,
    }.items():
        found = chains.measure(language, length=n, format=layout, verify=policy)
        assert found["verifications"] == expected
        assert found["signatures"] == found["messages"] == found["depth"] == n
        assert found["coverage"] == 1


def test_total_is_the_sum_of_the_four_steps(chains, language):
    found = chains.measure(language, encryption="ChaCha20-Poly1305")
    steps = [found[step] for step in ("sign", "verify", "encrypt", "decrypt")]
    assert all(steps)
    assert found["total"] == sum(steps)
    assert found["throughput"] == pytest.approx(1e9 / found["total"])
    for step in ("encrypt", "decrypt"):
        assert 0 < found[step, "setup"] < found[step]


def test_nobody_reads_the_message_of_a_lone_process(chains, language):
    found = chains.measure(language, length=1, encryption="AES-256-GCM")
    assert found["verify"] == found["decrypt"] == found["delivery_time"] == 0
