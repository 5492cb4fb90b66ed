"""What can be known without a cluster. tests/cluster has the rest."""

import json
import subprocess

import pytest
import yaml

from pqlab.scheduling import argo
from pqlab.scheduling.launcher import LaunchedJob
from pqlab.settings import Settings
from pqlab_agent.options import Options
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
        ([*VALID, "--set=poolDefaults.boards.count=3"], "/boards/count"),
        ([*VALID, '--set-json=poolDefaults.boards={"count":1,"flash":true}'], "boards.backupClaim"),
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


def test_a_pool_of_boards_asks_the_device_plugin_and_needs_no_privilege(tmp_path, monkeypatch):
    objects = example("boards")
    pods = {
        pool: objects["WorkflowTemplate", f"pqlab-pool-{pool}"]["spec"]["templates"][0]
        for pool in ("default", "esp32c3", "esp32-pair")
    }
    limits = [pod["container"]["resources"]["limits"] for pod in pods.values()]
    assert [{k: v for k, v in each.items() if "/" in k} for each in limits] == [
        {},
        {"squat.ai/esp32c3": "1"},
        {"squat.ai/esp32-pair": "1"},
    ]
    single = pods["esp32c3"]
    assert yaml.safe_load(single["podSpecPatch"])["securityContext"] == {"supplementalGroups": [20]}
    assert single["container"]["securityContext"]["capabilities"] == {"drop": ["ALL"]}
    assert single["volumes"][1]["persistentVolumeClaim"] == {"claimName": "board-backups"}
    for variable in single["container"]["env"]:
        monkeypatch.setenv(variable["name"], variable.get("value", ""))
    options = Options.from_environment()
    assert (options.ports, options.may_flash) == (("/dev/board",), True)
    assert str(options.home) == single["container"]["volumeMounts"][1]["mountPath"]
    templates = [each for (kind, _), each in objects.items() if kind == "WorkflowTemplate"]
    (tmp_path / "all.yaml").write_text(yaml.safe_dump_all(templates))
    command = [program("argo"), "lint", "--offline", "--strict", tmp_path / "all.yaml"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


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
