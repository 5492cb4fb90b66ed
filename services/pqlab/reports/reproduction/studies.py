"""The studies' claims and published figures, as the files in `published` hold them."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel

from pqlab_spec.common import Case, Level

ORDER = ("primitives", "kemtls", "matrix", "chain", "embedded")
REAL_BOARD = "a real board"


class Claim(BaseModel, extra="forbid"):
    says: str
    cited: str
    # What counts as reproducing it. The words are for readers; `check` names the function.
    test: str = ""
    check: str
    figures: list[dict[str, Any]]
    if_differs: str = ""
    # What it cannot be tested without.
    needs: str | None = None
    # Where these are not the study's first.
    preset: str | None = None
    workload: str | None = None
    # What some of the checks need to know.
    metric: str = ""
    unit: Literal["B", "count", "ms"] = "count"
    within: float = 0
    within_share: float = 0
    at_most: bool = False


class Study(BaseModel, extra="forbid"):
    title: str
    citation: str
    preset: str
    workloads: list[str]
    # An experiment is worth reading if it has one of these levels.
    marker: list[str]
    # A case that has one of these factors must have that level, or one of those listed.
    conditions: dict[str, Level | list[Level]] = {}
    usual: Case = {}
    families: dict[str, list[str | None]] = {}
    claims: list[Claim]

    def admits(self, case: Case) -> bool:
        return all(
            case[factor] in (wanted if isinstance(wanted, list) else [wanted])
            for factor, wanted in self.conditions.items()
            if factor in case
        )


@cache
def studies() -> list[Study]:
    files = (Path(__file__).with_name("published") / f"{name}.yaml" for name in ORDER)
    return [Study.model_validate(yaml.safe_load(file.read_bytes())) for file in files]
