"""The parts of `make load`. Each gives its figures with their targets."""

import statistics
import threading
import time
from contextlib import ExitStack, suppress
from http import HTTPStatus

import numpy as np
import psutil
from sqlalchemy import delete, func, select

from pqlab.store.tables import AnalysisRow, ExperimentRow, RoundRow
from pqlab_spec.pruning import PruneRequest
from tests.benchmarks.common import Figure, timed
from tests.load import filling
from tests.load.traffic import CASES, Traffic
from tests.support.cli import until
from tests.support.lab import claim_for

TENFOLD = 12


def disk(site, options):
    for store in ("PostgreSQL", "SQLite"):
        lab = site.new_lab(store)
        for timings in (1, 10, 50, filling.TIMINGS, 1000):
            size = filling.bytes_per_sample(lab, 200, timings)
            what = f"{store}: bytes a sample, with {filling.samples_per_block(timings)} a block"
            yield Figure(what, size, at_most=12 if timings >= filling.TIMINGS else np.inf)


def analysis(site, options):
    lab = site.new_lab()
    sizes = [2 * max(round(pairs * options.scale), 1) for pairs in (100, 1000)]
    small, large = (filling.measured(lab, cases, rounds=30) for cases in sizes)
    with site.serving(lab) as api:

        def seconds(experiment):
            """On the clock, and of the servers' CPU."""
            with lab.database.writing() as session:
                session.execute(delete(AnalysisRow))
            servers = [psutil.Process(api.process.pid), *site.postgresql.processes()]
            before = _cpu_seconds(servers)
            _, taken = timed(lambda: _fetch(api, f"/experiments/{experiment}/results"))
            return taken, sum(n - before[pid] for pid, n in _cpu_seconds(servers).items())

        # After its first answer the API also makes the report, once.
        seconds(large), _until_idle(api)
        times = [(*seconds(small), *seconds(large)) for _ in range(3)]
    short, _, long, cpu = np.median(times, axis=0)
    yield Figure(f"seconds to analyse and send {sizes[1]:,} cases of 30 rounds", long, at_most=2)
    yield Figure("CPU seconds of the API and PostgreSQL meanwhile", cpu)
    yield Figure("analysis: time for ten times the cases", long / short, at_most=TENFOLD)


def exports(site, options):
    lab = site.new_lab()
    rounds = max(round(4 * options.scale), 1)
    small, large = (filling.measured(lab, 200, count) for count in (rounds, 10 * rounds))
    millions = 200 * 10 * rounds * filling.samples_per_block() / 1e6
    with site.serving(lab) as api:
        for form in ("json", "csv"):
            paths = [
                f"/experiments/{each}/export?samples=true&format={form}"
                for each in (small, small, large, small)
            ]
            costs = [_cost_of_fetching(api, path) for path in paths]
            (long, most), (_, before) = costs.pop(2), costs[1]
            short = statistics.median(seconds for seconds, _ in costs)
            yield Figure(f"{form} export: seconds for {millions:g} million samples", long)
            what = f"{form} export: %s for ten times the samples"
            yield Figure(what % "time", long / short, at_most=TENFOLD)
            yield Figure(what % "MB more of the API's memory", (most - before) / 1e6, at_most=10)


def traffic(site, options):
    lab = site.new_lab()
    tenth = max(round(1000 * options.scale), 2)
    empty = filling.disk_bytes(lab)
    samples = filling.add_small(lab, tenth)
    with site.serving(lab) as api:
        before = _one_at_a_time(api)
    samples += filling.add_small(lab, 9 * tenth)
    what = f"bytes a sample, with {samples / 1e6:g} million in {10 * tenth:,} experiments"
    yield Figure(what, (filling.disk_bytes(lab) - empty) / samples, at_most=12)
    with lab.database.reading() as session:
        ids = session.scalars(select(ExperimentRow.id).where(ExperimentRow.rounds_done > 0)).all()
    with site.serving(lab, tasks=True) as api, ExitStack() as stack:
        more = [stack.enter_context(site.serving(lab)) for _ in range(options.replicas - 1)]
        time.sleep(3)  # Celery is still starting
        for kind, seconds in _one_at_a_time(api).items():
            what = f"{kind}: time with ten times the experiments"
            yield Figure(what, seconds / before[kind], at_most=TENFOLD)
        yield from _all_at_once(lab, [api, *more], ids, options)
    pruned, seconds = timed(lambda: lab.control.prune(PruneRequest(older_than="0s")))
    yield Figure("seconds to prune it all", seconds)
    freed = pruned.store_bytes_before - pruned.store_bytes_after
    yield Figure("share of the store that pruning freed", freed / pruned.store_bytes_before)
    yield Figure("bytes freed for a byte of samples", freed / pruned.sample_bytes, at_least=0.9)


def _all_at_once(lab, apis, ids, options):
    def rounds_stored():
        with lab.database.reading() as session:
            return session.scalar(select(func.count()).select_from(RoundRow))

    def cpu_seconds():
        return sum(_cpu_seconds(psutil.Process(api.process.pid) for api in apis).values())

    rounds, cpu = rounds_stored(), cpu_seconds()
    crowd = Traffic(apis, ids, options.workers, options.readers, options.round_seconds)
    psutil.cpu_times_percent()  # the next call covers the time since this one
    latencies, statuses = crowd.run(options.seconds)
    percent = psutil.cpu_times_percent()
    busy, withheld = percent.user + percent.system, getattr(percent, "steal", 0)
    rounds, cpu = rounds_stored() - rounds, cpu_seconds() - cpu
    yield Figure("requests a second", statuses.total() / options.seconds)
    yield Figure("blocks stored a second", rounds * CASES / options.seconds)
    yield Figure("CPUs that the API used", cpu / options.seconds)
    yield Figure("CPUs that were busy on the whole machine", busy / 100 * psutil.cpu_count())
    yield Figure("CPUs that the hypervisor withheld", withheld / 100 * psutil.cpu_count())
    failed = sum(n for status, n in statuses.items() if status >= HTTPStatus.INTERNAL_SERVER_ERROR)
    yield Figure(f"5xx or unanswered, of {statuses.total():,}", failed, at_most=0)
    # A worker releases its job after the last round too, and is told that it has ended.
    refused = sum(kind != "release" and 400 <= status < 500 for kind, status, _ in crowd.answers)
    yield Figure("refused", refused, at_most=0)
    yield Figure("uploads that were not stored", len(latencies["upload"]) - rounds, 0, 0)
    for kind, taken in sorted(latencies.items()):
        median, p99 = 1000 * np.quantile(taken, [0.5, 0.99], method="higher")
        what = f"{kind}: ms at the 99th percentile of {len(taken):,} (median {median:.0f})"
        yield Figure(
            what, p99, at_most=200 if kind in ("submission", "lease", "listing") else np.inf
        )


def _one_at_a_time(api):
    """The median seconds of each request, with nothing else going on."""
    claim, spec = claim_for().model_dump(mode="json"), filling.kem(CASES)
    requests = {
        "submission": lambda: api.submit(**spec),
        "lease": lambda: api.post("/leases", **claim),
        "listing": lambda: _fetch(api, "/experiments"),
        "a search that finds nothing": lambda: _fetch(api, "/experiments?q=nothing"),
    }
    times = {kind: [] for kind in requests}
    for _ in range(21):
        outcomes = {kind: timed(request) for kind, request in requests.items()}
        api.post(f"/experiments/{outcomes['submission'][0]}/cancel")
        for kind, (_, seconds) in outcomes.items():
            times[kind].append(seconds)
    return {kind: statistics.median(taken) for kind, taken in times.items()}


def _cpu_seconds(processes):
    """By id, of those that have not ended."""
    found = {}
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            found[process.pid] = sum(process.cpu_times()[:2])
    return found


def _until_idle(api):
    server = psutil.Process(api.process.pid)
    until(lambda: server.cpu_percent(0.5) < 5, "an idle API")


def _fetch(api, path):
    with api.http.stream("GET", path) as response:
        for _ in response.raise_for_status().iter_raw():
            pass


def _cost_of_fetching(api, path):
    """The seconds it takes, and the most memory that the API holds meanwhile."""
    server, done, sizes = psutil.Process(api.process.pid), threading.Event(), []

    def watch():
        while not done.wait(0.01):
            sizes.append(server.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    _, seconds = timed(lambda: _fetch(api, path))
    done.set()
    return seconds, max(sizes)
