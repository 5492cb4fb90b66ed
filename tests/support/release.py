"""The chart, installed on the cluster that KUBECONFIG names."""

import base64
import json
import os
import secrets
import subprocess
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.cli import until
from tests.support.server import Api
from tests.support.services import free_port
from tests.support.tools import program

CHART = Path(__file__).parents[2] / "charts/pqlab"
COMPONENT = "app.kubernetes.io/component"


def values():
    repository, _, tag = os.environ.get("PQLAB_TEST_IMAGE", "localhost/pqlab:dev").rpartition(":")
    chosen = {
        "image": {"repository": repository, "tag": tag},
        "networkPolicy": {"enabled": True},
        "pools": [
            {"name": "a", "parallelism": 2},
            {"name": "b"},
            {"name": "nowhere", "nodeSelector": {"pqlab/pool": "nowhere"}},
            {"name": "cramped", "resources": {"memory": "16Mi"}, "retries": 0},
        ],
    }
    if os.environ.get("PQLAB_OWN_CLUSTER"):
        stand_in = {"image": {"repository": "localhost/servers", "tag": "dev"}}
        chosen |= {"postgresql": stand_in, "redis": stand_in}
    return chosen


class Release:
    def __init__(self, folder):
        self.namespace = f"pqlab-test-{secrets.token_hex(3)}"
        self._values = folder / "values.json"
        self._values.write_text(json.dumps(values()))

    def kubectl(self, *arguments, check=True):
        return self._run("kubectl", arguments, check)

    def helm(self, *arguments):
        return self._run("helm", arguments, check=True)

    def shell(self, kubectl_line):
        """A line of the manual, redirections and all."""
        line = f"{program('kubectl')} --namespace {self.namespace} {kubectl_line}"
        subprocess.run(line, shell=True, check=True, cwd=self._values.parent)

    def deploy(self, *options):
        waiting = ("--wait", "--timeout", "6m")
        return self.helm(
            "upgrade", "--install", "pqlab", CHART, "-f", self._values, *waiting, *options
        )

    def objects(self, kind, *options):
        return json.loads(self.kubectl("get", kind, "-o", "json", *options))["items"]

    def pods(self, component):
        return self.objects("pods", "-l", f"{COMPONENT}={component}")

    def delete_pods(self, component):
        self.kubectl("delete", "pods", "-l", f"{COMPONENT}={component}")

    def secrets(self):
        data = json.loads(self.kubectl("get", "secret", "pqlab-secrets", "-o", "json"))["data"]
        return {key: base64.b64decode(value).decode() for key, value in data.items()}

    def diagnosis(self):
        questions = [
            "get pods,workflows,secrets -o wide",
            "events",
            "logs -l app.kubernetes.io/name=pqlab --all-containers --prefix --ignore-errors",
        ]
        answers = (self.kubectl(*question.split(), check=False) for question in questions)
        return "\n".join(answer[-6000:] for answer in answers)

    @contextmanager
    def installed(self):
        self.kubectl("create", "namespace", self.namespace)
        try:
            enforce = "pod-security.kubernetes.io/enforce=restricted"
            self.kubectl("label", "namespace", self.namespace, enforce)
            try:
                self.deploy()
            except AssertionError as error:
                error.add_note(self.diagnosis())
                raise
            with self._forwarded() as port:
                self.api = Api(f"http://127.0.0.1:{port}", self.secrets()["admin-token"])
                until(self.api.answers, "the API")
                yield self
        finally:
            self.kubectl("delete", "namespace", self.namespace, "--wait=false")

    @contextmanager
    def _forwarded(self):
        """A port-forward is tied to one pod, so it is started again whenever it ends."""
        port, done = free_port(), threading.Event()
        command = [program("kubectl"), "-n", self.namespace, "port-forward", "service/pqlab-api"]

        def forward():
            while not done.wait(0.5):
                quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
                with subprocess.Popen([*command, f"{port}:80"], **quiet) as process:
                    while process.poll() is None and not done.is_set():
                        time.sleep(0.2)
                    process.kill()

        thread = threading.Thread(target=forward)
        thread.start()
        try:
            yield port
        finally:
            done.set()
            thread.join()

    def _run(self, name, arguments, check):
        command = [program(name), "--namespace", self.namespace, *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done.stdout
