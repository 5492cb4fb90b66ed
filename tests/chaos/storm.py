"""One run: faults under load with a backup among them, an audit, a restore, and another audit."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from tests.support.cli import until

from . import audit
from .faults import PATIENCE_SECONDS

# Between faults. Most last longer, so several are in force at once.
PAUSE_SECONDS = 0.3


def weather(site, faults, say):
    """What went wrong, in words."""
    ledger, half = site.ledger, len(faults) // 2
    site.start()
    until(ledger.acknowledged, "the first round")
    with ThreadPoolExecutor(32) as threads:
        lasting = [_inject(site, fault, threads) for fault in faults[:half]]
        backup = threads.submit(_back_up, site)
        lasting += [_inject(site, fault, threads) for fault in faults[half:]]
    for each in lasting:
        each.result()
    _settle(site)
    wrong = _audit(site, audit.everything, ledger)
    _describe(ledger, faults, say)

    promised = ledger.until(backup.result())
    restoring = site.restore()
    assert restoring.returncode == 0, restoring.stderr
    after = _audit(site, audit.promises, promised)
    ledger.incidents = promised.incidents
    site.start()
    _settle(site)
    after += _audit(site, audit.everything, promised)
    say(f"restored a backup that had to hold {len(promised.acknowledged())} rounds, and ran it on")
    return wrong + [f"after restoring: {each}" for each in after]


def _inject(site, fault, threads):
    """Returns once it has struck and the site has stored another round, or cannot for now."""
    struck = threading.Event()

    def last():
        try:
            with fault.strike(site, fault):
                struck.set()
                time.sleep(fault.seconds)
        finally:
            struck.set()

    lasting = threads.submit(last)
    struck.wait()
    if lasting.done():
        lasting.result()
    with (site.folder / "faults.log").open("a") as log:
        print(time.strftime("%X"), fault.name, f"{fault.seconds:.1f} s", file=log)
    rounds = len(site.ledger.acknowledged())
    time.sleep(PAUSE_SECONDS)
    # Faults that fell on a site that was down already would prove little.
    until(lambda: len(site.ledger.acknowledged()) > rounds, "another round", PATIENCE_SECONDS)
    return lasting


def _back_up(site):
    """When the backup began. One that a fault breaks says so, and is tried again."""

    def attempt():
        began = time.monotonic()
        return site.back_up().returncode == 0 and began

    return until(attempt, "a backup")


def _settle(site):
    """Lets the experiments end. The audit names any that do not."""
    site.busy = False
    with suppress(TimeoutError):
        until(lambda: not site.processes("run"), "the last command", PATIENCE_SECONDS)
        until(lambda: site.is_idle() or time.sleep(0.4), "the end", PATIENCE_SECONDS)
    site.stop()


def _audit(site, check, ledger):
    database = site.database()
    try:
        return list(check(database, ledger))
    finally:
        database.engine.dispose()


def _describe(ledger, faults, say):
    counts = Counter(fault.name for fault in faults)
    say(f"{len(faults)} faults: " + ", ".join(f"{name} {n}" for name, n in sorted(counts.items())))
    say(
        f"{len(ledger.accepted)} experiments accepted, "
        f"{len(ledger.acknowledged())} rounds acknowledged in {len(ledger.uploads)} uploads, "
        f"{sum(fence - 1 for fence in ledger.fences.values())} changes of lease, "
        f"{sum(each.stale for each in ledger.uploads)} uploads from a superseded lease"
    )
