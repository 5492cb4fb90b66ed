"""The levels of `implementation` under which runners appear, so that none passes for another."""

import re
from collections.abc import Sequence

from pqlab_spec.runner import Description, Offer

from .builds import ConfigurationError

IMPLEMENTATION = "implementation"
_WORKLOADS = ("kem", "signature")


def explicit(description: Description) -> Description:
    """A runner that names no implementation is its own, and its key form is unknown."""
    unsaid = {IMPLEMENTATION: [description.name], "key_form": [None]}
    offers = [
        Offer(workload=offer.workload, levels=unsaid | offer.levels)
        if offer.workload in _WORKLOADS
        else offer
        for offer in description.offers
    ]
    return description.model_copy(update={"offers": offers})


def renamed(description: Description, name: str) -> Description:
    """Where it has several implementations of an algorithm, the name stands for the first."""
    offers, owners = [], dict[object, object]()
    for offer in (each for each in description.offers if each.workload in _WORKLOADS):
        levels, owner = offer.levels | {IMPLEMENTATION: [name]}, offer.levels[IMPLEMENTATION][:1]
        if "algorithm" in levels:
            levels["algorithm"] = [
                algorithm
                for algorithm in levels["algorithm"]
                if owners.setdefault((offer.workload, algorithm), owner) == owner
            ]
        if all(levels.values()):
            offers.append(Offer(workload=offer.workload, levels=levels))
    return description.model_copy(update={"name": name, "offers": offers})


def without(description: Description, implementation: str) -> Description:
    offers = [o for o in description.offers if o.levels.get(IMPLEMENTATION) != [implementation]]
    return description.model_copy(update={"offers": offers})


def refuse_if_taken(name: str, others: Sequence[Description]) -> None:
    def plain(text: object) -> str:
        return re.sub(r"[\W_]", "", str(text)).lower()  # spelling does not matter in experiments

    offers = [offer for each in others for offer in each.offers]
    levels = [level for offer in offers for level in offer.levels.get(IMPLEMENTATION, [])]
    if plain(name) in map(plain, [*levels, *(each.name for each in others)]):
        raise ConfigurationError(f"PQLAB_BUILDS: the name {name} is taken; choose another")
