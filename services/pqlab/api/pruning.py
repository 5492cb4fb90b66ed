"""The route that removes old raw samples."""

from fastapi import APIRouter

from pqlab_spec.pruning import Pruned, PruneRequest

from .auth import ADMIN, Control

router = APIRouter(tags=["pruning"], dependencies=[ADMIN])


@router.post("/prune")
def prune(control: Control, request: PruneRequest) -> Pruned:
    """Removes old experiments' raw samples for good. Their results and reports stay."""
    return control.prune(request)
