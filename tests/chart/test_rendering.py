"""What can be known without a cluster. tests/cluster has the rest."""

import json
import subprocess

import pytest
import yaml

from pqlab.scheduling import argo
from pqlab.scheduling.launcher import LaunchedJob
from pqlab.settings import Settings
from tests.support.release import CHART
from tests.support.tools import program

WITH_ARGO = "--api-versions=argoproj.io/v1alpha1/WorkflowTemplate"
VALID = (WITH_ARGO, "--set=image.repository=pqlab")


def helm(*options):
    command = [program("helm"), "template", "pqlab", CHART, *options]
    return subprocess.run(command, capture_output=True, text=True)


def example(name):
    done = helm(WITH_ARGO, "-f", CHART / f"examples/{name}.yaml")
    assert done.returncode == 0, done.stderr
    found = filter(None, yaml.safe_load_all(done.stdout))
    return {(each["kind"], each["metadata"]["name"]): each for each in found}


def pod_of(objects, component):
    return objects["Deployment", f"pqlab-{component}"]["spec"]["template"]["spec"]


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ([WITH_ARGO], "--set image.repository="),
        (["--set=image.repository=pqlab"], "Argo Workflows is not installed"),
        ([*VALID, "--set=poolDefaults.resources.cpu=500m"], "to a whole number"),
        ([*VALID, "--set=pools[0].name=a,pools[1].name=a"], "Rename one"),
        ([*VALID, "--set=pools[0].name=A_1"], "/pools/0/name"),
        ([*VALID, "--set=pools[0].name=a,pools[0].paralelism=2"], "paralelism"),
        ([*VALID, "--set-json=pools=[]"], "List at least one"),
        ([*VALID, "--set=ingress.enabled=true"], "Set ingress.host"),
    ],
)
def test_wrong_values_fail_with_the_remedy(options, remedy):
    done = helm(*options)
    assert done.returncode != 0
    assert remedy in done.stderr


def test_argo_accepts_the_templates_and_the_workflow_that_the_launcher_makes(tmp_path, monkeypatch):
    objects = example("two-pools")
    for variable in pod_of(objects, "tasks")["containers"][0]["env"]:
        monkeypatch.setenv(variable["name"], variable.get("value", ""))
    settings = Settings()
    assert [(name, pool.parallelism) for name, pool in settings.pools.items()] == [
        ("epyc", 3),
        ("xeon", 1),
    ]
    workflow = argo.workflow(settings, "pqlab-1", "1", [LaunchedJob("1-0", "xeon", "the-token")])
    assert "the-token" not in json.dumps(workflow)
    templates = [each for (kind, _), each in objects.items() if kind == "WorkflowTemplate"]
    (tmp_path / "all.yaml").write_text(yaml.safe_dump_all([*templates, workflow]))
    command = [program("argo"), "lint", "--offline", "--strict", tmp_path / "all.yaml"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert {"Ingress", "NetworkPolicy", "ServiceMonitor"} <= {kind for kind, _ in objects}


def test_a_pool_may_turn_a_default_off():
    options = ["--set=poolDefaults.shareNodes=true", "--set=pools[0].name=a"]
    rendered = helm(*VALID, *options, "--set=pools[0].shareNodes=false,pools[0].retries=0").stdout
    assert "podAntiAffinity" in rendered
    assert 'limit: "0"' in rendered


def test_external_services_and_a_mirror():
    objects = example("external-services")
    assert not [name for _, name in objects if name.endswith(("postgresql", "redis"))]
    pod = pod_of(objects, "api")
    (container,) = pod["containers"]
    assert container["image"].startswith("mirror.example.org/lab/pqlab:")
    assert container["env"][0]["valueFrom"]["secretKeyRef"] == {"name": "database", "key": "url"}
    assert pod["imagePullSecrets"] == [{"name": "mirror"}]
    assert "mirror/library/postgres:" in helm(*VALID, "--set=imageRegistry=mirror").stdout
