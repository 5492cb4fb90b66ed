"""`python -m tests.fuzz.python NAME CORPUS FLAGS...` fuzzes one module here with atheris.

A module has `CODE`, the modules under test, and `target(folder)`, which gives the seeds and a
function that tries one input and says whether it was accepted. It may have `mutate`.
With no flags, this replays the corpus and prints which lines of `CODE` it reaches.
"""

import gc
import hashlib
import importlib
import random
import sys
import tempfile
from pathlib import Path
from types import FunctionType

import atheris
import coverage


def fuzz(name, corpus, scratch, flags):
    module = importlib.import_module(name)
    seeds, attempt = module.target(scratch)
    for seed in seeds:
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    for function in _functions(module.CODE):
        atheris.instrument_func(function)

    def mutate(data, longest, seed):
        draw = random.Random(seed)
        # libFuzzer forgets seeds that differ only in code that is not instrumented.
        if draw.random() < 0.1:
            data = draw.choice(seeds)
        if hasattr(module, "mutate") and draw.random() < 0.6:
            return module.mutate(data, draw)[:longest]
        return atheris.Mutate(data, longest)

    def run(data):
        attempt(data)  # libFuzzer would take its result for a verdict

    atheris.Setup([sys.argv[0], str(corpus), *flags], run, custom_mutator=mutate)
    atheris.Fuzz()


def replay(name, corpus, scratch):
    meter = coverage.Coverage(data_file=None, config_file=False)
    with meter.collect():
        module = importlib.import_module(name)
        _, attempt = module.target(scratch)
        for file in corpus.iterdir():
            attempt(file.read_bytes())
    meter.report(module.CODE, show_missing=True)


def _functions(modules):
    files = {module.__file__ for module in modules}
    every = (each for each in gc.get_objects() if type(each) is FunctionType)
    return [each for each in every if each.__code__.co_filename in files]


name, corpus, flags = f"{__package__}.{sys.argv[1]}", Path(sys.argv[2]), sys.argv[3:]
scratch = Path(tempfile.mkdtemp(dir=corpus.parent))
if flags:
    fuzz(name, corpus, scratch, flags)
else:
    replay(name, corpus, scratch)
