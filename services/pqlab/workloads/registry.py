"""Every workload."""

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
