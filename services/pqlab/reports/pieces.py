"""Sending many short lines."""

from collections.abc import Iterable, Iterator

_PIECE = 1 << 16


def in_pieces(lines: Iterable[str]) -> Iterator[str]:
    """Each piece that a server sends costs a switch of threads, which a line is too small for."""
    piece, size = [], 0
    for line in lines:
        piece.append(line)
        if (size := size + len(line)) >= _PIECE:
            yield "".join(piece)
            piece, size = [], 0
    yield "".join(piece)
