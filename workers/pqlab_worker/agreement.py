"""Checking implementations of one algorithm against one another, before any of them is timed.

Each makes a key. Every other encapsulates to it, or verifies what it signed.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from pqlab_spec.jobs import LeasedCase
from pqlab_spec.runner import Exchanged

from .answers import CaseError
from .naming import IMPLEMENTATION

# Asks a case's runner for a step of the exchange, with what another has said.
Ask = Callable[[LeasedCase, str, Exchanged], Exchanged]


@dataclass(frozen=True)
class Outcome:
    case: LeasedCase
    agrees_with: list[str]
    failure: str | None


def rivals(cases: Sequence[LeasedCase]) -> Iterator[list[LeasedCase]]:
    """The cases of each algorithm that has more than one implementation here."""
    by_algorithm = defaultdict(list)
    for case in cases:
        if case.factors.get(IMPLEMENTATION):
            by_algorithm[case.factors.get("algorithm")].append(case)
    return (each for each in by_algorithm.values() if len(set(map(_name, each))) > 1)


def check(cases: Sequence[LeasedCase], ask: Ask) -> list[Outcome]:
    """Those that most of the others contradict fail. Of two that disagree, both do."""
    # One case speaks for all that run the same code, such as its replicates.
    speakers = {_code(case): case for case in reversed(cases)}
    quarrels: dict[object, dict[str, str | None]] = {code: {} for code in speakers}
    for one, other in combinations(speakers.values(), 2):
        if _name(one) != _name(other):
            quarrel = _quarrel(one, other, ask) or _quarrel(other, one, ask)
            for ours, theirs in ((one, other), (other, one)):
                found = quarrels[_code(ours)]
                found[_name(theirs)] = found.get(_name(theirs)) or quarrel
    outcomes = []
    for case in cases:
        found = quarrels[_code(case)]
        friends = sorted(name for name, quarrel in found.items() if not quarrel)
        failure = None
        if 2 * len(friends) < len(found):
            failure = f"cross-check failed: {next(filter(None, found.values()))}"
        outcomes.append(Outcome(case, friends, failure))
    return outcomes


def _quarrel(owner: LeasedCase, peer: LeasedCase, ask: Ask) -> str | None:
    # A new key each time: the secret of an older one would be lost if its runner had broken since.
    try:
        key = ask(owner, "publish", Exchanged())
    except CaseError as error:
        return f"{_name(owner)} made no key: {error}"
    try:
        reply = ask(peer, "respond", key)
        if key.signature is not None:
            return None if reply.valid else f"{_name(peer)} rejects {_name(owner)}'s signature"
        # It is not shown the secret that it should find.
        opened = ask(owner, "open", Exchanged(ciphertext=reply.ciphertext))
    except CaseError as error:
        return f"{_name(peer)}, with a key of {_name(owner)}: {error}"
    if opened.secret and opened.secret == reply.secret:
        return None
    return f"{_name(owner)} decapsulates another secret than {_name(peer)} encapsulated"


def _name(case: LeasedCase) -> str:
    return str(case.factors[IMPLEMENTATION])


def _code(case: LeasedCase) -> object:
    return _name(case), case.factors.get("key_form")
