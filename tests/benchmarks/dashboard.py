"""The dashboard's pages, with 10,000 experiments and the chain study in the store."""

import json
import math
import re
from datetime import timedelta
from pathlib import Path

from sqlalchemy import insert, select

from pqlab.settings import Settings
from pqlab.store.database import Database
from pqlab.store.tables import Base
from tests.benchmarks.common import Figure, fresh_pqlab, timed
from tests.support.dashboard import Visit
from tests.support.lab import PAIR
from tests.support.server import Server

STORED = 10_000
COPIED = ("experiments", "plans", "analyses", "levels", "jobs", "leases")


def figures():
    with fresh_pqlab() as pqlab:
        # Pages read only the summaries, whose size does not depend on the number of rounds.
        study = json.loads(pqlab("run", "chain-study", "--rounds=2", "--format=json").stdout)["id"]
        small = pqlab.run(**PAIR, rounds=10, labels={"series": "bench"})["id"]
        copy(pqlab, small)
        yield from page_times(Server(pqlab), small, study)


def copy(pqlab, original):
    """All that a page may read of it, under new ids."""
    database = Database(Settings(home=Path(pqlab.environment["PQLAB_HOME"]), database_url=None))
    with database.writing() as session:
        for table in (Base.metadata.tables[name] for name in COPIED):
            key = next(table.c[k] for k in ("experiment_id", "job_id", "id") if k in table.c)
            rows = session.execute(select(table).where(key.startswith(original))).mappings().all()
            copies = [renamed(row, original, f"{n:012}") for n in range(STORED) for row in rows]
            session.execute(insert(table), copies)
    database.engine.dispose()


def renamed(row, old, new):
    earlier = (
        {"claimed_at": row["claimed_at"] - timedelta(seconds=int(new))} if "worker" in row else {}
    )
    return {
        column: value.replace(old, new) if isinstance(value, str) else value
        for column, value in row.items()
        if column not in ("number", "idempotency_key")
    } | earlier


def page_times(server, small, study):
    visit = Visit(server.url, server.token)
    tabs = ("", "/results", "/history", "/setup")
    put_off = {
        "the chain study's report, kept since its run": f"experiments/{study}",
        "the chain study's table of results": f"experiments/{study}/results?metric=total&q=go",
        "a comparison": f"compare?a={small}&b={0:012}",
        "an algorithm's page": "algorithms/ML-KEM-768",
        "advice": "advise?use=kem",
        "the reproduction report": "reproduction",
    }
    groups = {
        "lists": ["", "?q=mlkem768", "?q=study", "?q=nowhere", "?label=series=bench&cursor=50"],
        "pages of a small experiment": [f"experiments/{small}{tab}" for tab in tabs],
        "pages of the chain study": [f"experiments/{study}{tab}" for tab in tabs],
        "other pages": ["new", "new?workload=chain", "compare", "algorithms", "pools"],
    }
    for what, paths in groups.items():
        yield slowest(visit, f"{what}, on their first request", paths)
    yield slowest(visit, "pages whose content follows, before it", put_off.values())
    for what, path in put_off.items():
        waiting = re.search(r'data-pending="/ui/(.*?)"', visit.get(path).text)[1]
        _, seconds = timed(lambda path=waiting: visit.get(path.replace("&amp;", "&")))
        target = 3 if path == f"experiments/{study}" else math.inf
        yield Figure(f"the content of {what}, seconds", seconds, at_most=target)
    yield slowest(visit, "same pages, with their content", put_off.values())


def slowest(visit, what, paths):
    seconds = max(timed(lambda path=path: visit.get(path))[1] for path in paths)
    return Figure(f"the slowest of the {what}, ms", 1000 * seconds, at_most=300)
