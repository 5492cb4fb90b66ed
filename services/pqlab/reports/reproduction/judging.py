"""A verdict on each claim, from the newest experiment that can give one."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from pqlab_spec.results import Results

from .checks import CHECKS
from .sheet import Line, MissingError, Sheet, sheets
from .studies import REAL_BOARD, Claim, Study

Verdict = Literal["reproduced", "differs", "not testable here", "not measured"]


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    verdict: Verdict
    lines: list[Line]
    experiment: Results | None


def judge(study: Study, newest_first: Iterable[Results]) -> list[Judgement]:
    """Reads no further than it must."""
    judged = [
        Judgement(claim, "not testable here" if claim.needs else "not measured", [], None)
        for claim in study.claims
    ]
    for experiment in newest_first:
        for sheet in sheets(study, experiment):
            judged = [each if _is_final(each) else _improved(each, sheet) for each in judged]
        if all(map(_is_final, judged)):
            break
    return judged


def _is_final(judgement: Judgement) -> bool:
    """An emulator's figure stands in only until a real board's is found."""
    awaits_board = judgement.claim.needs == REAL_BOARD and judgement.verdict == "not testable here"
    return bool(judgement.lines) and not awaits_board


def _improved(earlier: Judgement, sheet: Sheet) -> Judgement:
    claim, workload = earlier.claim, sheet.experiment.workload
    # Both embedded workloads have a stack, and only a claim that names the channel means its.
    if workload != (claim.workload or workload) or (
        workload == "embedded-channel" and not claim.workload
    ):
        return earlier
    try:
        lines = list(CHECKS[claim.check](claim, sheet))
    except MissingError:
        return earlier
    if claim.needs and not (claim.needs == REAL_BOARD and sheet.is_the_studys_board):
        beside = Judgement(claim, "not testable here", lines, sheet.experiment)
        return earlier if earlier.lines else beside
    holds = all(line.holds for line in lines)
    return Judgement(claim, "reproduced" if holds else "differs", lines, sheet.experiment)
