"""Removing old raw samples."""

from pydantic import BaseModel, Field

from .common import Request, Text


class PruneRequest(Request):
    older_than: Text = Field(description="Such as `90d`, counted from an experiment's end.")
    keep: list[Text] = Field([], max_length=10_000, description="Ids of experiments to spare.")
    dry_run: bool = Field(False, description="Only say what would go.")
    shrink: bool = Field(
        True,
        description="Rewrite the store to give the space back to the disk, while uploads and "
        "analyses wait. Otherwise it is only reused.",
    )


class Pruned(BaseModel):
    experiments: list[str] = Field(description="The ids of those that lost their samples.")
    sample_bytes: int = Field(description="What those took, compressed.")
    store_bytes_before: int
    store_bytes_after: int
    dry_run: bool
