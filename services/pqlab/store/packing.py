"""How a block is stored.

`series` is a JSON list of [metric, part, unit, source]. `summaries` holds one row of
analysis/blocks.py for each series, and `samples` their values one after another. Both are
little-endian doubles, compressed with zlib.
"""

import json
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pqlab.analysis import blocks
from pqlab.analysis.blocks import Array
from pqlab_spec.common import Source, Unit
from pqlab_spec.runner import Series


class SeriesKey(NamedTuple):
    metric: str
    part: tuple[tuple[str, str], ...]
    unit: Unit
    source: Source


def pack(series: Sequence[Series]) -> dict[str, str | bytes]:
    keys = [[each.metric, each.part, each.unit, each.source] for each in series]
    arrays = [np.asarray(each.values, dtype=np.float64) for each in series]
    return {
        "series": json.dumps(keys, separators=(",", ":"), sort_keys=True),
        # With codes of its own, a stream this short takes twice as long to unpack.
        "summaries": _compress(list(map(blocks.summarise, arrays)), 4, zlib.Z_FIXED),
        "samples": _compress(arrays, 1, zlib.Z_DEFAULT_STRATEGY),
    }


@lru_cache(maxsize=1024)
def keys(series: str) -> tuple[SeriesKey, ...]:
    return tuple(
        SeriesKey(metric, tuple(part.items()), unit, source)
        for metric, part, unit, source in json.loads(series)
    )


def summaries(packed: bytes) -> Array:
    return _expand(packed).reshape(-1, blocks.WIDTH)


def summaries_by_series(packed: Sequence[bytes]) -> Array:
    """Of blocks with the same series: one table a series, with one row a block."""
    joined = np.frombuffer(b"".join(map(zlib.decompress, packed)), "<f8")
    return joined.reshape(len(packed), -1, blocks.WIDTH).swapaxes(0, 1)


def samples(packed: bytes, packed_summaries: bytes) -> list[Array]:
    ends = summaries(packed_summaries)[:, blocks.COUNT].cumsum().astype(int)
    return np.split(_expand(packed), ends[:-1])


def _compress(arrays: list[Array], level: int, strategy: int) -> bytes:
    stream = zlib.compressobj(level, strategy=strategy)
    return stream.compress(np.concatenate(arrays).astype("<f8").tobytes()) + stream.flush()


def _expand(packed: bytes) -> Array:
    return np.frombuffer(zlib.decompress(packed), "<f8")
