"""What measuring adds to a count, and how the emulated chips compare with the study's board."""

from contextlib import closing

from pqlab_agent.images import OPTIMIZATIONS
from tests.benchmarks.common import Figure
from tests.support.c3_rom import measuring_overhead
from tests.support.firmware import Console, emulate, image


def figures():
    overhead = 100 * measuring_overhead()
    yield Figure("measuring adds to ML-KEM-512's instructions, %", overhead, at_most=0.1)
    for chip in ("rv32", "esp32"):
        with emulate(chip) as emulator, closing(Console(emulator.ports[0])) as board:
            for optimization in OPTIMIZATIONS:
                emulator.load(image(chip, optimization))
                yield from _compare(f"{chip} {optimization}", board)


def _compare(build, board):
    (mlkem,), (ecdh,) = (board.measure(name)[1] for name in ("ML-KEM-512", "P-256"))
    total = sum(mlkem.counts.values())
    yield Figure(f"{build}: ML-KEM-512, million instructions", total / 1e6)
    for phase, count in mlkem.counts.items():
        yield Figure(f"{build}: its {phase}, %", 100 * count / total)
    yield Figure(f"{build}: its stack, kB", mlkem.stack / 1000)
    yield Figure(f"{build}: P-256 over ML-KEM-512", sum(ecdh.counts.values()) / total)
