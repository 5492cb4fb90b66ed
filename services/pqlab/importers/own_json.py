"""pqlab's own JSON: an experiment's results, or its raw samples, an object a line."""

import re
from collections.abc import Iterator
from typing import Any

from pqlab_spec.results import ExportedSamples, Results

from . import own, own_samples
from . import text as source
from .own import Export

NAME = "pqlab-json"
MARK = re.compile(r'"(?:workload|testbed)"\s*:')


def read(text: str) -> Iterator[Export]:
    collector = own_samples.Collector()
    for line, document in source.json_values(text):
        if _has(document, "values"):
            collector.add(own.validate(ExportedSamples, document, line), line)
        elif _has(document, "results"):
            yield Export(own.validate(Results, document, line))
        else:
            raise source.at(
                line, "this holds no `results`; `pqlab export ID` writes what is needed"
            )
    yield from collector.exports()


def _has(document: Any, key: str) -> bool:
    return isinstance(document, dict) and key in document
