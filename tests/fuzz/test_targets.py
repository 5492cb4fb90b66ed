import importlib

import pytest


@pytest.mark.parametrize("name", ["chain", "frames", "importers"])
def test_a_python_target_accepts_its_seeds_whole_and_refuses_a_stub(name, tmp_path):
    seeds, attempt = importlib.import_module(f"tests.fuzz.python.{name}").target(tmp_path)
    assert {attempt(seed) for seed in seeds} == {True}
    assert {attempt(seed[:9]) for seed in seeds} == {False}
