"""The signature schemes, each with signatures of one width."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, mldsa, padding, rsa, utils

Data = bytes | memoryview


@dataclass(frozen=True)
class Key:
    sign: Callable[[Data], bytes]
    # Takes the signature, then the message. Raises InvalidSignature.
    verify: Callable[[Data, Data], None]


@dataclass(frozen=True)
class Scheme:
    name: str
    code: int  # in the header of a linked chain
    signature_size: int
    load: Callable[[bytes], Key]
    # From 32 seeded bytes to a private key as it is stored. Most schemes store the seed.
    generate: Callable[[bytes], bytes] = bytes
    slow_keys: bool = False
    # Between the library's encoding of a signature and the chain's.
    to_chain: Callable[[bytes], bytes] = bytes
    from_chain: Callable[[Data], bytes] = bytes


def _pkcs8(key: rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey) -> bytes:
    return key.private_bytes(
        serialization.Encoding.DER, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def _load_rsa(stored: bytes) -> Key:
    # The key is this job's own, and testing its primes again would delay every round.
    key = serialization.load_der_private_key(stored, None, unsafe_skip_rsa_key_validation=True)
    assert isinstance(key, rsa.RSAPrivateKey)
    public, sha256 = key.public_key(), hashes.SHA256()
    pss = padding.PSS(padding.MGF1(sha256), salt_length=222)
    # These take any buffer, though they are annotated with bytes, and a copy would be timed.
    return Key(
        lambda message: key.sign(message, pss, sha256),  # type: ignore[arg-type]
        lambda signature, message: public.verify(signature, message, pss, sha256),  # type: ignore[arg-type]
    )


def _load_ecdsa(stored: bytes) -> Key:
    key = serialization.load_der_private_key(stored, None)
    assert isinstance(key, ec.EllipticCurvePrivateKey)
    public, ecdsa = key.public_key(), ec.ECDSA(hashes.SHA256())
    return Key(
        lambda message: key.sign(message, ecdsa),
        lambda signature, message: public.verify(signature, message, ecdsa),
    )


def _to_r_and_s(der: bytes) -> bytes:
    r, s = utils.decode_dss_signature(der)
    return r.to_bytes(32) + s.to_bytes(32)


def _to_der(signature: Data) -> bytes:
    return utils.encode_dss_signature(
        int.from_bytes(signature[:32]), int.from_bytes(signature[32:])
    )


def _load_ed25519(seed: bytes) -> Key:
    key = ed25519.Ed25519PrivateKey.from_private_bytes(seed)
    return Key(key.sign, key.public_key().verify)


def _load_ml_dsa(
    kind: type[mldsa.MLDSA44PrivateKey | mldsa.MLDSA65PrivateKey | mldsa.MLDSA87PrivateKey],
    seed: bytes,
) -> Key:
    key = kind.from_seed_bytes(seed)
    return Key(key.sign, key.public_key().verify)


def _generate_rsa(seed: bytes) -> bytes:
    return _pkcs8(rsa.generate_private_key(65537, 2048))


def _generate_ecdsa(seed: bytes) -> bytes:
    return _pkcs8(ec.generate_private_key(ec.SECP256R1()))


SCHEMES = {
    scheme.name: scheme
    for scheme in (
        Scheme("Ed25519", 1, 64, _load_ed25519),
        Scheme("RSA-2048", 2, 256, _load_rsa, _generate_rsa, slow_keys=True),
        Scheme(
            "ECDSA-P-256",
            3,
            64,
            _load_ecdsa,
            _generate_ecdsa,
            to_chain=_to_r_and_s,
            from_chain=_to_der,
        ),
        Scheme("ML-DSA-44", 4, 2420, partial(_load_ml_dsa, mldsa.MLDSA44PrivateKey)),
        Scheme("ML-DSA-65", 5, 3309, partial(_load_ml_dsa, mldsa.MLDSA65PrivateKey)),
        Scheme("ML-DSA-87", 6, 4627, partial(_load_ml_dsa, mldsa.MLDSA87PrivateKey)),
    )
}
