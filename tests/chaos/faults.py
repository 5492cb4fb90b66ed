"""The faults. Each is a context manager that is entered once it has struck, and undoes it."""

import random
import signal
import time
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

import psutil

from tests.support.cli import until

from .proxy import Proxy
from .sites import LEASE_SECONDS

PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Fault:
    name: str
    strike: Callable
    seconds: float
    pick: int  # which of several victims


def _signal(site, kind, fault, number):
    """Waits for a victim. A runner lives for only a few milliseconds."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        if candidates := site.processes(kind):
            victim = candidates[fault.pick % len(candidates)]
            with suppress(psutil.NoSuchProcess):
                victim.send_signal(number)
                return victim
        time.sleep(0.005)
    raise TimeoutError(f"gave up waiting for a {kind}")


@contextmanager
def kill(kind, site, fault, number=signal.SIGKILL):
    _signal(site, kind, fault, number)
    yield


@contextmanager
def freeze(kind, site, fault):
    victim = _signal(site, kind, fault, signal.SIGSTOP)
    yield
    with suppress(psutil.NoSuchProcess):
        victim.resume()


@contextmanager
def flush_redis(site, fault):
    until(site.redis.answers, "Redis")
    site.redis.connect().flushall()
    yield


@contextmanager
def mistreat(mishap, site, fault):
    if not site.proxy.mistreat(mishap, fault.seconds).wait(PATIENCE_SECONDS):
        raise TimeoutError("gave up waiting for an upload")
    yield


def fill(disk, site, fault):
    return site.disks[disk].full()


# Each with its weight. Those that cost a process's start-up are rarer.
_ANYWHERE = {
    "kill a runner": (3, partial(kill, "runner")),
    "freeze a runner": (2, partial(freeze, "runner")),
    "kill a worker": (2, partial(kill, "worker")),
    "freeze a worker": (3, partial(freeze, "worker")),
    "kill the API": (1, partial(kill, "api")),
    "freeze the API": (2, partial(freeze, "api")),
    "drop an upload": (1, partial(mistreat, Proxy.drop)),
    "drop half an upload": (1, partial(mistreat, Proxy.drop_half)),
    "drop an upload's answer": (2, partial(mistreat, Proxy.drop_answer)),
    "delay an upload": (3, partial(mistreat, Proxy.delay)),
    "repeat an upload": (2, partial(mistreat, Proxy.repeat)),
    "fill the store's disk": (1, partial(fill, "store")),
    "fill the workers' disk": (1, partial(fill, "scratch")),
}
KINDS = {
    "cluster": _ANYWHERE
    | {
        "kill Celery's worker": (1, partial(kill, "celery")),
        "freeze Celery's worker": (1, partial(freeze, "celery")),
        "kill Celery's beat": (1, partial(kill, "beat")),
        "restart PostgreSQL": (1, partial(kill, "postgresql", number=signal.SIGINT)),
        # Its immediate shutdown: no checkpoint, and recovery from the log.
        "crash PostgreSQL": (1, partial(kill, "postgresql", number=signal.SIGQUIT)),
        "flush Redis": (2, flush_redis),
        "kill Redis": (1, partial(kill, "redis")),
    },
    "one-machine": _ANYWHERE
    | {
        "kill `pqlab run`": (2, partial(kill, "run")),
        "freeze `pqlab run`": (1, partial(freeze, "run")),
    },
}


def schedule(site_name, seed, count):
    """Every kind once before any comes twice, so that a short storm has them all."""
    chance, kinds = random.Random(seed), KINDS[site_name]
    names = chance.sample(list(kinds), len(kinds))
    names += chance.choices(list(kinds), [weight for weight, _ in kinds.values()], k=count)
    return [
        # Most outlast a lease.
        Fault(name, kinds[name][1], chance.uniform(0.5, 2.5) * LEASE_SECONDS, chance.getrandbits(8))
        for name in names[:count]
    ]
