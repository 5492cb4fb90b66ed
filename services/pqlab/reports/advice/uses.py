"""What each use of cryptography chooses between, and what it costs."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pqlab.workloads.kemtls.factors import LINKS
from pqlab_spec.advice import Question
from pqlab_spec.catalog import Kind
from pqlab_spec.common import Case


@dataclass(frozen=True, kw_only=True)
class Use:
    purpose: str
    workload: str
    kind: Kind
    # The algorithms that must be post-quantum, and others that may still be classical.
    protecting: tuple[str, ...]
    also_algorithms: tuple[str, ...] = ()
    # The other factors that are the user's to choose. All the rest are circumstances.
    also_chosen: tuple[str, ...] = ()
    # The metrics whose sum is ranked, and what that is.
    costs: tuple[str, ...]
    cost_name: str
    # The largest of these must fit the MTU.
    messages: tuple[str, ...]
    message_name: str
    # For a link that the workload cannot shape: what crosses it, and in how many round trips.
    transfers: tuple[str, ...] = ()
    round_trips: float = 1
    # For a link that it can: the levels that make it, and the metric that includes it.
    link_levels: Callable[[str], Case] | None = None
    cost_on_link: str | None = None
    # Cases that do some other job, such as resuming a session, are not weighed at all.
    does_the_job: Callable[[Case], bool] = lambda case: True
    undeployable: Callable[[Case], str | None] = lambda case: None
    usual_options: dict[str, object] = field(default_factory=dict)

    @property
    def algorithm_factors(self) -> tuple[str, ...]:
        return (*self.protecting, *self.also_algorithms)

    def experiment(self, question: Question) -> dict[str, object]:
        matrix = dict(self.usual_options)
        if question.link and self.link_levels:
            matrix |= self.link_levels(question.link)
            if self.workload == "kemtls":
                matrix["network"] = "model"
        return {"workload": self.workload, "matrix": matrix, "rounds": 10}


def _link_levels(name: str) -> Case:
    return LINKS[name]._asdict()


def _is_full_handshake(case: Case) -> bool:
    return case["protocol"] in ("pqtls", "kemtls", "rustls") and case["duration"] is None


def _undeployable_tls(case: Case) -> str | None:
    if case["protocol"] == "kemtls":
        return "KEMTLS is a research protocol"
    return None


_CHAIN_OF_TRUST = ("authentication", "intermediate_ca", "root_ca")
_HYBRIDS = ["X25519MLKEM768", "SecP256r1MLKEM768", "SecP384r1MLKEM1024"]


def _tls(purpose: str, protecting: tuple[str, ...], certificates: dict[str, object]) -> Use:
    return Use(
        purpose=purpose,
        workload="kemtls",
        kind="kem",
        protecting=protecting,
        also_algorithms=tuple(name for name in _CHAIN_OF_TRUST if name not in protecting),
        also_chosen=("protocol",),
        costs=("time_to_send",),
        cost_name="the handshake, until the client may send",
        messages=("bytes_up",),
        message_name="client's handshake",
        link_levels=_link_levels,
        cost_on_link="time_to_send",
        does_the_job=_is_full_handshake,
        undeployable=_undeployable_tls,
        usual_options={"key_exchange": _HYBRIDS, **certificates},
    )


def _primitive(kind: Kind, on_board: bool) -> Use:
    is_kem = kind == "kem"
    return Use(
        purpose=("key establishment" if is_kem else "signing")
        + (" on a board" if on_board else ""),
        workload="embedded" if on_board else kind,
        kind=kind,
        protecting=("algorithm",),
        also_chosen=("implementation", "optimization" if on_board else "key_form"),
        costs=("keygen", "encaps", "decaps") if is_kem else ("sign", "verify"),
        cost_name="key generation, encapsulation and decapsulation"
        if is_kem
        else "signing and verifying",
        messages=("public_key_size", "ciphertext_size") if is_kem else ("signature_size",),
        message_name="key or ciphertext" if is_kem else "signature",
        transfers=("public_key_size", "ciphertext_size") if is_kem else ("signature_size",),
        round_trips=1 if is_kem else 0.5,
        usual_options={"algorithm": "ML-KEM-*" if is_kem else "ML-DSA-*"},
    )


USES: dict[str, Use] = {
    "kem": _primitive("kem", on_board=False),
    "signature": _primitive("signature", on_board=False),
    "tls": _tls(
        "TLS's key exchange", ("key_exchange",), dict.fromkeys(_CHAIN_OF_TRUST, "ECDSA-P-256")
    ),
    "tls-certificates": _tls(
        "TLS with post-quantum certificates",
        ("key_exchange", *_CHAIN_OF_TRUST),
        {"authentication": "ML-DSA-*", "intermediate_ca": ["ML-DSA-65", "ML-DSA-87"]},
    ),
    "matrix": Use(
        purpose="Matrix's key management",
        workload="matrix",
        kind="kem",
        protecting=("setup_kem", "ratchet_kem"),
        also_chosen=("mode",),
        costs=("setup_time", "rotation_time"),
        cost_name="setup and all rotations",
        messages=("prekey_message_size",),
        message_name="pre-key message",
        transfers=("setup_bytes", "rotation_bytes"),
        undeployable=lambda case: (
            "no Matrix client has this hybrid Olm" if case["mode"] == "hybrid" else None
        ),
        usual_options={"setup_kem": "ML-KEM-*", "ratchet_kem": "ML-KEM-*"},
    ),
    "chain": Use(
        purpose="a signature chain",
        workload="chain",
        kind="signature",
        protecting=("signature",),
        also_chosen=("language",),
        costs=("total",),
        cost_name="processing along the chain",
        messages=("message_size",),
        message_name="last message",
        link_levels=_link_levels,
        cost_on_link="delivery_time",
        # Where nobody checks more than one link, a relay can change the payload.
        does_the_job=lambda case: case["verify"] != "previous",
        usual_options={"signature": ["ML-DSA-*", "SLH-DSA-SHA2-128f", "Falcon-padded-*"]},
    ),
    "embedded": _primitive("kem", on_board=True),
    "embedded-signature": _primitive("signature", on_board=True),
}
