from datetime import timedelta

import pytest

from pqlab.scheduling import argo, background
from pqlab.scheduling.events import Events
from pqlab.scheduling.launcher import LauncherUnavailableError, LaunchState
from pqlab.settings import LaunchedPool


class ScriptedLauncher:
    def __init__(self):
        self.launched, self.stopped, self.down = [], [], False
        self.says = LaunchState("active")

    def launch(self, name, experiment_id, jobs):
        if self.down:
            raise LauncherUnavailableError("it is down")
        self.launched.append(name)

    def state(self, name):
        return self.says

    def stop(self, name):
        self.stopped.append(name)


@pytest.fixture
def tasks(lab, monkeypatch):
    monkeypatch.setattr(background, "LAUNCH_GRACE", timedelta(0))
    lab.control.close()  # so that its own thread does not also look after the experiment
    settings = lab.settings.model_copy(update={"pools": {"a": LaunchedPool()}})
    return background.Background(settings, lab.database, ScriptedLauncher(), Events())


def test_tasks_are_safe_to_repeat(lab, tasks):
    experiment = lab.submit()
    tasks.dispatch(experiment), tasks.dispatch(experiment), tasks.reconcile()
    lab.control.cancel(experiment)
    tasks.reconcile(), tasks.reconcile()
    assert len(tasks.launcher.launched) == 1
    assert tasks.launcher.stopped == tasks.launcher.launched


def test_an_experiment_waits_out_any_outage_with_the_reason(lab, tasks):
    experiment = lab.submit()
    tasks.launcher.down = True
    for _ in range(2 * background.MAX_FRUITLESS_LAUNCHES):
        tasks.reconcile()
    assert lab.control.experiment(experiment).waiting == "it is down"
    tasks.launcher.down = False
    tasks.reconcile()
    assert (len(tasks.launcher.launched), lab.control.experiment(experiment).waiting) == (1, None)


@pytest.mark.parametrize(("phase", "launches"), [("gone", 5), ("failed", 1)])
def test_launches_that_give_no_round_are_limited(lab, tasks, phase, launches):
    experiment = lab.submit()
    tasks.launcher.says = LaunchState(phase, "OOMKilled")
    for _ in range(9):
        tasks.reconcile()
    assert len(tasks.launcher.launched) == launches
    assert tasks.launcher.stopped == tasks.launcher.launched
    assert lab.results(experiment).status == "failed"
    assert "OOMKilled" in lab.results(experiment).failures[0].reason


def test_a_workflow_that_argo_never_saw_says_so():
    state = argo.state_of({"metadata": {"creationTimestamp": "2026-01-01T00:00:00Z"}})
    assert state == LaunchState("active", state.reason)
    assert "is its controller running?" in state.reason


def test_a_pod_whose_secret_never_came_is_launched_again():
    message = 'CreateContainerConfigError: secret "pqlab-1-0" not found'
    pod = {"type": "Pod", "phase": "Pending", "message": message, "startedAt": "2026-01-01T00:00Z"}
    assert argo.state_of({"status": {"phase": "Running", "nodes": {"0": pod}}}).phase == "gone"


def test_a_frozen_worker_is_replaced_once_however_long_the_silence(lab, tasks, monkeypatch):
    experiment = lab.submit()
    tasks.reconcile()
    lab.upload(lab.claim(), 0)
    lab.expire_leases()
    tasks.reconcile()
    assert not tasks.launcher.stopped
    monkeypatch.setattr(background, "FROZEN_LEASES", 0)
    for _ in range(2 * background.MAX_FRUITLESS_LAUNCHES):
        tasks.reconcile()
    first, _ = tasks.launcher.launched
    assert tasks.launcher.stopped == [first]
    assert lab.control.experiment(experiment).status == "running"
