"""Every workload."""

from pqlab_spec.common import Case

from . import chain, embedded, kemtls, matrix, primitives
from .definition import Workload

WORKLOADS: dict[str, Workload] = {
    workload.name: workload
    for workload in (
        primitives.KEM,
        primitives.SIGNATURE,
        kemtls.KEMTLS,
        matrix.MATRIX,
        chain.CHAIN,
        embedded.EMBEDDED,
        embedded.CHANNEL,
    )
}


def complete(workload: str, case: Case) -> Case:
    """A factor that a stored case lacks is newer than the case, which had its former level or
    else its default."""
    known = WORKLOADS.get(workload)
    if known is None or known.factors.keys() <= case.keys():
        return case
    former = {name: f.formerly for name, f in known.factors.items() if f.formerly is not None}
    return known.resolve(former | case) | case
