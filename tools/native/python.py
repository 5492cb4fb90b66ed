"""The Python runner of signature chains, which only has to be copied."""

from pathlib import Path

from .cache import RUNNER_SOURCES, install, mirror


def build(destination: Path) -> None:
    sources = RUNNER_SOURCES / "chain-python"
    mirror(sources / "pqlab_chain", destination / "pqlab_chain")
    install(sources / "pqlab-chain-python.py", destination)
