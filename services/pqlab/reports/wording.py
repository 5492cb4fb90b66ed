"""Names, levels and numbers as a report's sentences have them."""

from collections.abc import Iterable, Sequence

from pqlab_spec.common import Level, Unit
from pqlab_spec.results import Comparison, Result

from . import numbers
from .comparable import are_means
from .numbers import algorithm as algorithm

# Where a bare level would not say what it is.
_LEVELS = {
    "authentication": "auth. {}",
    "intermediate_ca": "CA {}",
    "root_ca": "root {}",
    "setup_kem": "setup {}",
    "ratchet_kem": "ratchet {}",
    "replies": "{} replies",
    "framing": "{} framing",
    "room": "{} room",
    "link": "{} link",
    "format": "{} format",
    "verify": "verify {}",
    "key_form": "{} key",
    "rtt_ms": "RTT {} ms",
    "bandwidth_kbps": "{} kbit/s",
    "link_kbps": "{} kbit/s",
    "payload": "payload {} B",
    "message_size": "message {} B",
    "response_bytes": "page {} B",
    "mtu": "MTU {}",
    "baud": "{} baud",
}
_COUNTED = {"length": "process", "members": "member", "clients": "client"}
_BYTES = ((1e9, "GB"), (1e6, "MB"), (1e3, "kB"))
_SMALL = ((1, ""), (1e-3, "m"), (1e-6, "µ"))


def level(factor: str, value: Level) -> str:
    name = factor.replace("_", " ")
    if value is None:
        return "no bandwidth limit" if factor == "bandwidth_kbps" else f"no {name}"
    if isinstance(value, bool):
        return name if value else f"not {name}"
    if isinstance(value, str):
        return (
            f"no {name}" if value == "none" else _LEVELS.get(factor, "{}").format(algorithm(value))
        )
    if factor in _COUNTED:
        return count(int(value), _COUNTED[factor])
    written = f"{value:,}"
    return _LEVELS[factor].format(written) if factor in _LEVELS else f"{name} {written}"


def amount(value: float, unit: Unit) -> str:
    """Small sizes keep every byte, since a packet's limit may lie between two of them."""
    if unit == "B" and abs(value) >= 20_000:
        return rounded_size(value)
    if unit in ("J", "W"):
        size, prefix = next((each for each in _SMALL if abs(value) >= each[0]), _SMALL[-1])
        return f"{numbers.figure(value / size)} {prefix}{unit}"
    if unit in ("cycles", "ticks", "instructions") and abs(value) >= 1e6:
        return f"{numbers.figure(value / 1e6)} million {unit}"
    return numbers.quantity(round(value) if unit == "B" else value, unit)


def rounded_size(size: float) -> str:
    scale, name = next((each for each in _BYTES if abs(size) >= each[0]), (1, "B"))
    return f"{numbers.figure(size / scale)} {name}"


def percent(share: float) -> str:
    return f"{numbers.figure(100 * share, 2)}%"


def value(result: Result) -> str:
    """For a sentence, which must say if it was not measured."""
    if result.value is None:
        return "not known"
    return amount(result.value, result.unit) + qualities([result])


def qualities(quantities: Sequence[Result | Comparison]) -> str:
    """What a sentence must add about numbers that are not measured medians."""
    sources = dict.fromkeys(each.source for each in quantities if each.source != "measured")
    return aside(*sources, "by mean" if are_means(quantities) else None)


def aside(*remarks: str | None) -> str:
    return f" ({said})" if (said := ", ".join(filter(None, remarks))) else ""


def cell(result: Result | None, mixed: bool = False) -> str:
    """For a table that names its sources, and says which is which if they are `mixed`."""
    if result is None or result.value is None:
        return ""
    text = numbers.quantity(result.value, result.unit, None if result.exact else result.ci)
    return f"{text} {result.source}" if mixed and result.source != "measured" else text


def ratio(comparison: Comparison) -> str:
    constant = comparison.ci and comparison.ci[0] == comparison.ci[1]
    return numbers.ratio(comparison.ratio, None if constant else comparison.ci)


def verdict(comparison: Comparison, what: str) -> str:
    """A ratio for a sentence, which must not pass for a difference unless it is one."""
    doubts = {None: "not paired", "same": "the same", "inconclusive": "inconclusive"}
    remarks = "by mean" if are_means([comparison]) else None, doubts.get(comparison.verdict)
    return f"{numbers.ratio(comparison.ratio)} {what}{aside(*remarks)}"


def span(values: Iterable[float], suffix: str = "×", digits: int = 3) -> str:
    known = list(values)
    low, high = numbers.figure(min(known), digits), numbers.figure(max(known), digits)
    return f"{low}{suffix}" if low == high else f"{low}{suffix} to {high}{suffix}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "es" if noun.endswith("s") else "s")


def listing(items: Iterable[str], most: int = 6) -> str:
    names = list(items)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    if len(names) < 2:
        return "".join(names)
    comma = "; " if any(", " in name for name in names) else ", "
    return comma.join(names[:-1]) + (" and " if comma == ", " else "; and ") + names[-1]
