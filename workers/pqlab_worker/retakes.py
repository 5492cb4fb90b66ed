"""Taking disturbed slices again, and what that may cost."""

import math
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass

from pqlab_spec.jobs import MAX_TAKES, MIN_UNDISTURBED_ROUNDS, Lease
from pqlab_spec.runner import Measure, Measured

from .core import Core, Probes
from .order import Slice

# Retakes and short waits may add this share to the time that first takes took.
BUDGET = 0.5
# A longer wait is announced.
_NOTICEABLE_SECONDS = 1.0
# The lowest, since our runners keep the keys of the highest seeds for the next operation.
_WARM_UP_SEED = 0


@dataclass(frozen=True)
class Take:
    """One time that a slice was measured."""

    piece: Slice
    request: Measure
    answer: Measured
    probes: Probes | None
    is_retake: bool = False


class Retakes:
    def __init__(
        self,
        core: Core,
        lease: Lease,
        interrupt: Callable[[], None],
        announce: Callable[[bool], None],
        move_to: Callable[[int], None],
    ) -> None:
        """`announce` is told when a long wait begins and ends. `move_to` is given a free CPU."""
        self._core, self._interrupt = core, interrupt
        self._announce, self._move_to = announce, move_to
        self._budget = 0.0
        self._wait_left = lease.wait_seconds
        rounds = len(lease.rounds)
        # Half of the rounds are enough, so only a job that has missed the rest has to wait.
        self._may_miss = max(rounds - max(math.ceil(rounds / 2), MIN_UNDISTURBED_ROUNDS), 0)
        self._missed: Counter[tuple[int, str]] = Counter()
        self.seconds_waited = 0.0

    def after(self, first: list[Take], take: Callable[[Slice, Measure], Take | None]) -> list[Take]:
        """The retakes that follow one operation's first takes. `take` gives null for a case that
        has failed. A retake has the seed of its slice, so inputs are not chosen by their luck."""
        self._core.floor.update()
        first = [each for each in first if each.piece.short]
        self._budget += BUDGET * sum(each.probes.seconds for each in first if each.probes)
        disturbed: defaultdict[int, deque[Take]] = defaultdict(deque)
        for each in first:
            if not self._is_undisturbed(each):
                disturbed[each.piece.case.index].append(each)
        # Cases without an undisturbed slice go first, and only they are waited for.
        lacking = set(disturbed) - {t.piece.case.index for t in first if self._is_undisturbed(t)}
        tries = {case: (MAX_TAKES - 1) * len(slices) for case, slices in disturbed.items()}
        retakes, warm = [], set(disturbed)
        while waiting := [case for case, slices in disturbed.items() if slices and tries[case]]:
            case = max(waiting, key=lambda case: (case in lacking, tries[case]))
            earlier = disturbed[case].popleft()
            urgent = case in lacking and self._must_not_miss(earlier)
            if self._budget <= 0 and not urgent:
                tries[case] = 0
                continue
            if not (self._core.is_free() or (case in lacking and self._wait(urgent, warm))):
                break
            began = time.monotonic()
            if case not in warm:
                warm.add(case)
                take(earlier.piece, earlier.request.model_copy(update={"seed": _WARM_UP_SEED}))
            again = take(earlier.piece, earlier.request)
            tries[case] = tries[case] - 1 if again else 0
            if again:
                retakes.append(again)
                if self._is_undisturbed(again):
                    lacking.discard(case)
                else:
                    disturbed[case].append(earlier)
            self._budget = max(self._budget - (time.monotonic() - began), 0)
        if lacking:
            # For all of them, since a comparison needs rounds in which both sides were undisturbed.
            self._missed.update({_key(each) for each in first})
        return retakes

    def _is_undisturbed(self, take: Take) -> bool:
        return take.probes is not None and self._core.was_undisturbed(take.probes)

    def _must_not_miss(self, take: Take) -> bool:
        return self._missed[_key(take)] >= self._may_miss

    def _wait(self, urgent: bool, warm: set[int]) -> bool:
        """Until some CPU is free, which the runners then get. A long wait leaves no case `warm`."""
        limit = self._budget + (self._wait_left if urgent else 0)
        if limit <= 0:
            return False
        began = time.monotonic()
        is_free = self._core.comes_free()
        if not is_free:
            warm.clear()
            is_free = self._move_to_free_cpu(limit)
        waited = time.monotonic() - began
        self._wait_left = max(self._wait_left - max(waited - self._budget, 0), 0)
        self._budget = max(self._budget - waited, 0)
        self.seconds_waited += waited
        return is_free

    def _move_to_free_cpu(self, seconds: float) -> bool:
        cpu = self._core.find_free(min(seconds, _NOTICEABLE_SECONDS), self._interrupt)
        if cpu is None and seconds > _NOTICEABLE_SECONDS:
            self._announce(True)
            cpu = self._core.find_free(seconds - _NOTICEABLE_SECONDS, self._interrupt)
            self._announce(False)
        if cpu is not None:
            self._move_to(cpu)
        return cpu is not None


def _key(take: Take) -> tuple[int, str]:
    return take.piece.case.index, take.piece.operation.name
