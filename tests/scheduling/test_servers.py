"""Whole servers as processes: on one machine, and with Celery, Redis and PostgreSQL."""

import asyncio
import json

import httpx
import psutil
import pytest

from pqlab.scheduling.redis_events import RedisEvents
from tests.support.cli import until
from tests.support.lab import PAIR
from tests.support.server import Server

QUICK = PAIR | {"block_time": "1ms", "rounds": 5}
# Long enough that a fault lands in the middle of it.
SLOW = QUICK | {"rounds": 12, "spread": "5s"}
HURRY = {"PQLAB_LEASE_SECONDS": "3", "PQLAB_RECONCILE_SECONDS": "0.5"}


@pytest.fixture
def threads(pqlab):
    pqlab.environment |= HURRY
    server = Server(pqlab)
    server.launcher = server.process
    return server


@pytest.fixture
def celery(pqlab, postgresql, redis_server):
    pqlab.environment |= HURRY | {
        "PQLAB_DATABASE_URL": postgresql.new_database(),
        "PQLAB_REDIS_URL": redis_server.url,
        "PQLAB_LOG_FORMAT": "json",
    }
    server = Server(pqlab)
    pqlab.environment["PQLAB_WORKER_URL"] = server.url
    with (pqlab.folder / "tasks.log").open("w") as log:
        server.launcher = pqlab.start("tasks", "work", stderr=log)
        pqlab.start("tasks", "beat", stderr=log)
    yield server
    pqlab.close()  # while its database is still there


@pytest.fixture(params=["threads", "celery"])
def server(request):
    return request.getfixturevalue(request.param)


def workers(server):
    return psutil.Process(server.launcher.pid).children()


def test_a_killed_worker_is_replaced_and_a_cancelled_one_ends(server):
    experiment = server.submit(**SLOW)
    server.after_a_round(experiment)
    (worker,) = workers(server)
    assert not {"PQLAB_DATABASE_URL", "PQLAB_REDIS_URL", "PQLAB_ADMIN_TOKEN"} & set(
        worker.environ()
    )
    worker.kill()
    server.assert_each_round_once(experiment, 12)
    assert server.get(f"/experiments/{experiment}/jobs")[0]["claims"] >= 2

    experiment = server.submit(**QUICK | {"rounds": 1000})
    server.after_a_round(experiment)
    server.post(f"/experiments/{experiment}/cancel")
    until(lambda: not workers(server), "the worker's end")
    assert server.results(experiment)["results"]


def test_a_server_that_is_restarted_goes_on_where_it_stopped(pqlab, threads):
    experiment = threads.submit(**SLOW)
    threads.after_a_round(experiment)
    (worker,) = workers(threads)
    threads.process.terminate()
    assert threads.process.wait() == 0
    assert not worker.is_running()
    Server(pqlab).assert_each_round_once(experiment, 12)


def test_a_restart_does_not_bring_a_spaced_round_forward(pqlab, threads):
    spaced = threads.submit(**QUICK | {"spread": "1d"})
    until(lambda: threads.state(spaced)["rounds_done"], "the first round")
    threads.process.terminate()
    threads.process.wait()
    again = Server(pqlab)
    until(lambda: again.get(f"/experiments/{spaced}/jobs")[0]["claims"] > 1, "a new worker")
    # Workers take turns on the CPUs, so the other would have had its own by now.
    again.assert_each_round_once(again.submit(**QUICK), 5)
    assert again.state(spaced)["rounds_done"] == 1


def test_with_redis_down_a_submission_waits_and_says_why(celery, redis_server, pqlab):
    celery.assert_each_round_once(celery.submit(**QUICK), 5)
    redis_server.stop()
    experiment = celery.submit(**QUICK)
    assert "Redis" in celery.state(experiment)["waiting"]
    redis_server.start()
    celery.assert_each_round_once(experiment, 5)

    entries = [json.loads(line) for line in celery.log.read_text().splitlines()]
    assert any(e.get("experiment_id") == experiment and e.get("job_id") for e in entries)
    assert celery.token not in celery.log.read_text() + (pqlab.folder / "tasks.log").read_text()


def test_with_the_database_down_the_api_says_503_and_no_round_is_lost(celery, postgresql, pqlab):
    experiment = celery.submit(**SLOW)
    celery.after_a_round(experiment)
    postgresql.stop()
    answer = celery.http.get("/experiments/any", headers={"Authorization": "Bearer any"})
    assert (answer.status_code, answer.headers["Retry-After"]) == (503, "5")
    probes = [httpx.get(celery.url + path, trust_env=False) for path in ("/healthz", "/readyz")]
    assert [probe.status_code for probe in probes] == [200, 503]
    until(lambda: "keeping 3 rounds" in (pqlab.folder / "tasks.log").read_text(), "kept rounds")
    postgresql.start()
    celery.assert_each_round_once(experiment, 12)
    assert celery.get(f"/experiments/{experiment}/jobs")[0]["claims"] == 1


def test_progress_can_be_followed_on_another_replica_even_without_redis(
    celery, redis_server, pqlab
):
    replica = Server(pqlab)
    experiment = celery.submit(**SLOW)
    celery.after_a_round(experiment)
    redis_server.stop()
    events = replica.http.get(f"/experiments/{experiment}/events").text
    assert json.loads(events.rpartition("data: ")[2])["status"] == "succeeded"


def test_events_cross_processes_through_redis(redis_server):
    here, there = (RedisEvents(redis_server.url, listen=listen) for listen in (True, False))
    until(lambda: redis_server.connect().pubsub_channels(), "the subscription")

    async def heard():
        with here.following("ours") as ours, here.following("another") as another:
            there.announce("ours")
            await ours.wait()
            return ours.is_set(), another.is_set()

    assert asyncio.run(asyncio.wait_for(heard(), 60)) == (True, False)
    here.close()
