"""Planning experiments against the real runners' catalog, with no server."""

from functools import cache

from pqlab.experiments import plan
from pqlab_spec.catalog import Pool
from pqlab_spec.experiment import ExperimentSpec
from pqlab_worker import runners


@cache
def installed_runners():
    return runners.discover()


def pool(name="local"):
    descriptions = [runner.description for runner in installed_runners()]
    return Pool(name=name, launched=True, last_seen=None, runners=descriptions)


def planned(**experiment):
    pools = {name: pool(name) for name in ("local", "other")}
    return plan.make(ExperimentSpec(**experiment), pools)
