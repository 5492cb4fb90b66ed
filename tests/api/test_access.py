import re

import httpx
import psutil
import pytest

from pqlab.settings import Settings
from pqlab.store import tokens
from pqlab.store.database import Database
from pqlab_spec.tokens import TokenRequest
from tests.support.lab import PAIR, claim_for

READING = {"preview", "list_experiments", "get_experiment", "list_jobs", "get_results"}
READING |= {"get_samples", "follow", "get_catalog", "list_workers", "get_preset"}
READING |= {"get_report_across_workloads", "get_reproduction_report"}
READING |= {"get_advice", "get_advice_report"}
MAY = {
    None: set(),
    "viewer": READING,
    "submitter": READING | {"submit", "cancel"},
    "worker": {"claim", "heartbeat", "release", "offer_to_yield", "upload"},
}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.mark.parametrize("role", MAY)
def test_every_route_admits_only_its_roles(api, role):
    headers = bearer(api.post("/tokens", role=role)["token"]) if role else {}
    admitted = set()
    for path, methods in api.get("/openapi.json")["paths"].items():
        for method, route in methods.items():
            if path.startswith("/api/"):
                url = api.url + re.sub(r"{\w+}", "0", path)
                answer = httpx.request(method, url, headers=headers, json={}, trust_env=False)
                assert answer.status_code < 500
                if answer.status_code != (403 if role else 401):
                    admitted.add(route["operationId"])
    assert admitted == MAY[role]


def test_a_revoked_token_opens_nothing(api):
    made = api.post("/tokens", role="viewer", name="ada")
    assert made["token"] not in str(api.get("/tokens"))
    assert api.http.get("/catalog", headers=bearer(made["token"])).status_code == 200
    api.http.delete(f"/tokens/{made['id']}").raise_for_status()
    assert api.http.get("/catalog", headers=bearer(made["token"])).status_code == 401


def test_a_jobs_token_opens_that_job_alone_and_ends_with_it(api):
    claim = claim_for("rack").model_dump_json()
    assert api.http.post("/leases", content=claim).status_code == 204
    other, own = (api.submit(**PAIR, targets="rack") for _ in range(2))
    with Database(Settings(home=api.log.parent / "home")).writing() as session:
        headers = bearer(tokens.create(session, TokenRequest(role="worker"), f"{own}-0").token)

    def beat(experiment):
        path = f"/jobs/{experiment}-0/heartbeat"
        return api.http.post(path, json={"fence": 1}, headers=headers).status_code

    assert api.http.post("/leases", content=claim, headers=headers).json()["experiment_id"] == own
    assert (beat(own), beat(other)) == (204, 403)
    api.post(f"/experiments/{own}/cancel")
    assert beat(own) == 410


def test_a_standing_worker_cannot_join_a_launched_pool(api):
    assert api.http.post("/leases", content=claim_for("local").model_dump_json()).status_code == 409


def test_the_server_listens_on_loopback_alone(api):
    connections = psutil.Process(api.process.pid).net_connections()
    assert [each.laddr.ip for each in connections if each.status == "LISTEN"] == ["127.0.0.1"]
