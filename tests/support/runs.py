"""Finished experiments with chosen figures, put through a `Lab` as a worker would."""

from pqlab_spec.jobs import Block, BlockSeries


def finished(lab, time=100, size=1184, unit="ns", cpu="one chip", rounds=5, **changes):
    """Every case takes `time`, or its own entry of that list, and a little more in later rounds."""
    spec = {"matrix": {"algorithm": "ML-KEM-768"}, "baseline": None, "rounds": rounds} | changes
    experiment_id = lab.submit(**spec)
    lease = lab.claim("a", cpu)
    times = time if isinstance(time, list) else [time] * len(lease.cases)
    for number in range(rounds):
        blocks = []
        for case, each in enumerate(times):
            wobble = 1 + 0.001 * ((number + case) % rounds - rounds // 2)
            series = [
                BlockSeries(metric="encaps", unit=unit, values=[each * wobble]),
                BlockSeries(metric="public_key_size", unit="B", values=[size]),
            ]
            blocks.append(Block(case=case, series=series))
        lab.upload(lease, number, *blocks)
    return experiment_id
