"""One release of the chart in a namespace of its own, which the tests here go through in order."""

import os

import pytest

from tests.support.release import Release


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    if not os.environ.get("KUBECONFIG"):
        pytest.fail("run these with `make test-cluster`")
    with Release(tmp_path_factory.mktemp("release")).installed() as installed:
        yield installed


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and "release" in item.funcargs:
        report.sections.append(("the cluster", item.funcargs["release"].diagnosis()))
    return report
