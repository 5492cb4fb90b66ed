"""Numbers and cases as people read them."""

import math
from collections.abc import Collection, Sequence
from functools import lru_cache

from pqlab.algorithms import registry
from pqlab_spec.common import Case, Level, Unit

_TIME_UNITS = ((1e9, "s"), (1e6, "ms"), (1e3, "µs"), (1, "ns"))
_THOUSANDS = ((1e9, "G"), (1e6, "M"), (1e3, "k"))
_WIDE = 0.2


def figure(value: float, digits: int = 3) -> str:
    """Rounded to significant digits, though never left of the decimal point."""
    if value == 0:
        return "0"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(float(f"{value:.{digits}g}")))))
    return f"{value:,.{decimals}f}"


def quantity(value: float, unit: Unit, interval: Sequence[float] | None = None) -> str:
    scale, suffix = 1.0, "" if unit in ("count", "ratio") else f" {unit}".replace(" 1/", "/")
    if unit == "ns":
        scale, name = next((each for each in _TIME_UNITS if abs(value) >= each[0]), _TIME_UNITS[-1])
        suffix = f" {name}"

    def show(number: float) -> str:
        whole = unit in ("B", "count") and number == int(number)
        return f"{number:,.0f}" if whole else figure(number / scale)

    return show(value) + suffix + (f" [{'–'.join(map(show, interval))}]" if interval else "")


def cycles(value: float, interval: Sequence[float] | None, brackets: bool = True) -> str:
    """Those of a host, which are known to a percent or so. A wide interval leaves two digits."""
    digits = 2 if interval and interval[1] - interval[0] > _WIDE * value else 3

    def rounded(number: float) -> float:
        return float(f"{number:.{digits}g}")

    scale, suffix = next((each for each in _THOUSANDS if rounded(value) >= each[0]), (1, ""))
    shown, *ends = (figure(rounded(each) / scale, digits) for each in (value, *(interval or ())))
    return shown + suffix + (f" [{'–'.join(ends)}]" if ends and brackets else "")


def ratio(value: float | None, interval: Sequence[float] | None = None) -> str:
    if value is None:
        return "n/a"
    return f"{figure(value)}×" + (f" [{'–'.join(map(figure, interval))}]" if interval else "")


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"


def level(value: Level) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


@lru_cache(maxsize=4096)
def is_broken(name: str) -> bool:
    identities = registry.identify("kem", name), registry.identify("signature", name)
    return any(each.standing == "broken" for each in identities)


def algorithm(name: Level) -> str:
    return f"{name} (broken)" if is_broken(str(name)) else str(name)


class CaseNames:
    """Names each case by the factors in which the cases differ, other than `implied` ones."""

    def __init__(self, cases: Sequence[Case], implied: Collection[str] = ()) -> None:
        factors = list(dict.fromkeys(name for case in cases for name in case))
        differing = [name for name in factors if len({case.get(name) for case in cases}) > 1]
        self._naming = [name for name in differing if name not in implied] or factors[:1]
        first = cases[0] if cases else {}
        self.shared = ", ".join(
            f"{name} {algorithm(level(value))}"
            for name, value in first.items()
            if name not in (*self._naming, *differing, "replicate") and value is not None
        )

    def __call__(self, case: Case) -> str:
        levels = ((name, case.get(name)) for name in self._naming)
        return " ".join(
            algorithm(value)
            if isinstance(value, str) and value != "none"
            else f"{name}={level(value)}"
            for name, value in levels
            if value is not None
        )


def processor(model: str) -> str:
    """Without the family and stepping that tell testbeds apart."""
    return model.split(" (cpu family")[0]
