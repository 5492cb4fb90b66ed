"""pqlab as users install it: outside the checkout, with nothing but what the wheel holds."""

import fnmatch
import json
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

from tests.support.cli import Pqlab

CHECKOUT = Path(__file__).parents[2]


def test_a_wheel_built_from_git_runs_quickstart(tmp_path):
    def run(*command):
        subprocess.run(command, check=True, cwd=tmp_path)

    run("git", "clone", "--quiet", CHECKOUT, "source")
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", f"git+file://{tmp_path}/source")
    shutil.rmtree(tmp_path / "source")
    (wheel,) = tmp_path.glob("pqlab-*.whl")
    assert not wheel.name.endswith("any.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert len(fnmatch.filter(archive.namelist(), "pqlab_agent/bin/*.bin")) == 9
        assert fnmatch.filter(archive.namelist(), "pqlab_agent/emulation/models/*.cs")

    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    run(*pip, "--python", "venv/bin/python", "install", "--no-deps", wheel)
    # It borrows our dependencies. A path named in a .pth file brings no editable install along.
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    pqlab = Pqlab(tmp_path, tmp_path / "venv/bin/pqlab")
    assert "missing" not in pqlab("doctor").stdout
    lines = pqlab("run", "quickstart", "--rounds=1", "--format=json").stdout.splitlines()
    assert [json.loads(line)["status"] for line in lines] == ["succeeded"] * 2
