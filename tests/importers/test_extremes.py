"""Well-formed files with values that no tool writes."""

import json
import math
from contextlib import suppress

import pytest

from pqlab.errors import BadInputError
from tests.support import invented
from tests.support.imports import FILES, OPENSSL, one, results

CASE = invented.case("kem", algorithm="ML-KEM-768")
RESULT = invented.result(CASE, "encaps", 100.0).model_dump()
EXPORT = invented.experiment("kem", []).model_dump() | {"results": [RESULT]}
SAMPLES = RESULT | {"experiment": "a", "name": "a", "workload": "kem", "round": 0, "values": [1]}


def test_a_count_may_have_more_digits_than_python_converts():
    padded = OPENSSL.replace(": 40000 ", f": {'0' * 5000}40000 ")
    assert one(results(padded), "encaps", algorithm="ML-KEM-768").samples == 40_000


def test_a_rate_whose_time_would_be_infinite_is_refused():
    with pytest.raises(BadInputError, match="line 6: '1e-320' is too small"):
        results(OPENSSL.replace("50000.0", "1e-320"))


@pytest.mark.parametrize("number", [math.inf, math.nan])
def test_an_export_has_only_finite_numbers_wherever_they_stand(number):
    case = CASE | {"implementation": number}
    for document in (
        EXPORT | {"results": [RESULT | {"case": case}]},
        EXPORT | {"results": [RESULT | {"p95": number}]},
        EXPORT | {"failures": [{"case": case, "target": "a", "reason": "b"}]},
    ):
        with pytest.raises(BadInputError, match="infinite or NaN"):
            results(json.dumps(document))


def test_half_a_surrogate_pair_is_refused_in_results_and_in_samples():
    for document in (EXPORT | {"name": "\ud800"}, SAMPLES | {"testbed": "\ud800"}):
        with pytest.raises(BadInputError, match="not valid Unicode"):
            results(json.dumps(document))


@pytest.mark.parametrize("stray", ["|", "||", "| |", ",", ";", ":", "+", '""'])
@pytest.mark.parametrize("format", FILES)
def test_a_line_of_separators_alone_is_passed_over_or_refused(format, stray):
    lines, clean = FILES[format].split("\n"), results(FILES[format])
    for position in range(len(lines)):
        with suppress(BadInputError):
            assert results("\n".join([*lines[:position], stray, *lines[position:]])) == clean
