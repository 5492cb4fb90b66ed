"""Every workload."""

from . import chain, matrix, primitives
from .definition import Workload

WORKLOADS: dict[str, Workload] = {
    workload.name: workload
    for workload in (
        primitives.KEM,
        primitives.SIGNATURE,
        matrix.MATRIX,
        chain.CHAIN,
    )
}
