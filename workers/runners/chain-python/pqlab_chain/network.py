"""The model of the link between two processes. Times are in nanoseconds."""

from .factors import Factors


def packets(link: Factors, size: int) -> int:
    return -(-size // link.mtu)


def sending_time(link: Factors, size: int) -> float:
    """How long the sender's link is busy, lost packets included."""
    return size * 8e6 / link.bandwidth_kbps / (1 - link.loss) if link.bandwidth_kbps else 0


def flight_time(link: Factors, size: int) -> float:
    """Half a round trip, and a whole one for each expected round of resending."""
    round_trips, still_lost = 0.5, link.loss
    while still_lost > 1e-15:
        round_trips += 1 - (1 - still_lost) ** packets(link, size)
        still_lost *= link.loss
    return round_trips * link.rtt_ms * 1e6


def first_fragmenting_length(link: Factors, size: int, depth: int, link_size: int) -> int:
    """From a message of `size` bytes that holds `depth` links."""
    room = link.mtu - (size - depth * link_size)
    return max(room, 0) // link_size + 1
