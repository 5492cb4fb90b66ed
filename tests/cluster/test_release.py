import json
import os
import re

import pytest

from tests.support.cli import until
from tests.support.lab import PAIR
from tests.support.release import CHART, COMPONENT
from tests.support.server import Api

# One job, long enough that a fault lands in the middle of it.
SLOW = PAIR | {"rounds": 20, "spread": "15s"}


def measuring_pod(release):
    def running():
        return [pod for pod in release.pods("worker") if pod["status"]["phase"] == "Running"]

    (pod,) = until(running, "a measuring pod")
    return pod


def assert_nothing_is_left(release):
    def leftovers():
        secrets = [s for s in release.objects("secrets") if "ownerReferences" in s["metadata"]]
        return release.pods("worker") + release.objects("workflows") + secrets

    until(lambda: not leftovers(), "the Workflow, its pods and its Secrets to go")


def test_an_experiment_fans_out_to_guaranteed_pods_on_two_pools(release):
    api, seen = release.api, {}
    experiment = api.submit(**PAIR, targets=["a", "b"], rounds=10)

    def ended():
        pods = release.pods("worker")
        seen.update({pod["metadata"]["name"]: pod for pod in pods})
        nodes = [pod["spec"]["nodeName"] for pod in pods if pod["status"]["phase"] == "Running"]
        assert len(nodes) == len(set(nodes))
        return api.state(experiment).get("finished_at")

    until(ended, "the end", 400)
    found = api.assert_each_round_once(experiment, 10)
    assert {result["target"] for result in found["results"]} == {"a", "b"}
    assert sorted(pod["metadata"]["labels"]["pqlab/pool"] for pod in seen.values()) == [*"aab"]
    assert {pod["status"]["qosClass"] for pod in seen.values()} == {"Guaranteed"}
    assert "pqlab-secrets" not in json.dumps(seen)
    for each in found["provenance"]:
        assert each["host"]["memory_limit"] == 1 << 30
        assert each["host"]["cpu_limit"] == 1 or each["host"]["exclusive_cpus"]
    assert_nothing_is_left(release)


def test_a_deleted_measuring_pod_is_replaced(release):
    experiment = release.api.submit(**SLOW)
    release.api.after_a_round(experiment)
    name = measuring_pod(release)["metadata"]["name"]
    lines = release.kubectl("logs", name, "-c", "main").splitlines()
    entries = [json.loads(line) for line in lines if line.startswith("{")]  # the rest are Argo's
    assert entries[0]["experiment_id"] == experiment
    release.kubectl("delete", "pod", name)
    release.api.assert_each_round_once(experiment, 20)
    assert release.api.get(f"/experiments/{experiment}/jobs")[0]["claims"] == 2


def test_a_run_outlives_the_api_pod(release):
    experiment = release.api.submit(**SLOW)
    release.api.after_a_round(experiment)
    release.delete_pods("api")
    release.api.assert_each_round_once(experiment, 20)
    assert release.api.get(f"/experiments/{experiment}/jobs")[0]["claims"] == 1


def test_a_run_outlives_redis_and_its_data(release):
    experiment = release.api.submit(**SLOW)
    release.api.after_a_round(experiment)
    release.delete_pods("redis")
    release.api.assert_each_round_once(experiment, 20)
    assert_nothing_is_left(release)  # which takes a task queue that works again


def test_a_vanished_workflow_is_launched_again_and_cancelling_leaves_no_pod(release):
    api = release.api
    experiment = api.submit(**PAIR, rounds=1000, spread="1000s")
    api.after_a_round(experiment)
    (first,) = release.objects("workflows")
    release.kubectl("delete", "workflow", first["metadata"]["name"])
    until(lambda: api.get(f"/experiments/{experiment}/jobs")[0]["claims"] == 2, "a successor")
    api.after_a_round(experiment)
    cancelled = api.post(f"/experiments/{experiment}/cancel")
    assert_nothing_is_left(release)
    assert api.results(experiment)["results"][0]["n"] == cancelled["rounds_done"]


def test_an_experiment_that_cannot_start_says_why(release):
    api = release.api
    assert api.http.post("/experiments", json=PAIR | {"targets": "c"}).status_code == 422
    homeless, starved = (api.submit(**PAIR, targets=pool) for pool in ("nowhere", "cramped"))
    assert "Pending" in api.waiting(homeless, "node affinity/selector")
    api.post(f"/experiments/{homeless}/cancel")
    found = api.results(starved)
    assert found["status"] == "failed"
    assert "OOMKilled" in found["failures"][0]["reason"]

    (template,) = release.objects("workflowtemplates", "-l", f"{COMPONENT}=pool-cramped")
    container = template["spec"]["templates"][0]["container"]
    container |= {"image": "localhost/absent:dev", "imagePullPolicy": "Never"}
    name, patch = template["metadata"]["name"], json.dumps({"spec": template["spec"]})
    release.kubectl("patch", "workflowtemplate", name, "--type=merge", "--patch", patch)
    imageless = api.submit(**PAIR, targets="cramped")
    assert "localhost/absent:dev" in api.waiting(imageless, "ErrImageNeverPull")
    api.post(f"/experiments/{imageless}/cancel")
    assert_nothing_is_left(release)
    release.kubectl("delete", "workflowtemplate", name)
    release.deploy()  # makes it anew


def test_with_argo_down_a_submission_waits_and_says_why(release):
    if not os.environ.get("PQLAB_OWN_CLUSTER"):
        pytest.skip("your cluster's Argo is not ours to stop")
    scale = ("scale", "--namespace=argo", "deployment/workflow-controller")
    release.kubectl(*scale, "--replicas=0")
    until(lambda: not release.objects("pods", "--namespace=argo"), "Argo's end")
    experiment = release.api.submit(**PAIR, rounds=5)
    assert "Argo" in release.api.waiting(experiment, "is its controller running?")
    release.kubectl(*scale, "--replicas=1")
    release.api.assert_each_round_once(experiment, 5)


def test_the_manuals_backup_restores_what_was_there(release):
    api, manual = release.api, (CHART.parents[1] / "docs/cluster.md").read_text()
    back_up, restore = re.findall(r"^kubectl (exec .* pg_.*)$", manual, re.MULTILINE)
    before = api.get("/tokens"), api.get("/experiments")
    release.shell(back_up)
    api.post("/tokens", role="viewer")
    release.shell(restore)
    assert (api.get("/tokens"), api.get("/experiments")) == before


def test_results_and_tokens_outlive_an_upgrade_and_an_uninstall(release):
    api = release.api
    oldest = api.get("/experiments")["items"][-1]["id"]
    path, secrets = f"/experiments/{oldest}/results", release.secrets()
    before = api.get(path)
    viewer = Api(api.url, api.post("/tokens", role="viewer")["token"])
    (old_pod,) = release.pods("api")

    release.deploy("--set", "api.resources.requests.cpu=110m")
    release.kubectl("wait", "--for=delete", "--timeout=2m", "pod", old_pod["metadata"]["name"])
    assert until(lambda: viewer.answers(path)) == before
    assert "ML-KEM-768" in release.helm("test", "pqlab", "--logs")

    release.helm("uninstall", "pqlab", "--wait")
    release.deploy()
    assert until(lambda: viewer.answers(path)) == before
    assert release.secrets() == secrets
