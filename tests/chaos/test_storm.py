import subprocess
import sys
from pathlib import Path

from tests.chaos import faults, machine
from tests.support.tools import missing, program


def test_a_short_storm_and_a_restore_lose_nothing():
    if reason := machine.why_not_here():
        missing(reason)
    program("postgres"), program("redis-server")
    options = ["--site=cluster", "--faults=6", "--seed=5561", "--minutes=8"]
    command = [sys.executable, "-m", "tests.chaos", *options]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "nothing was lost" in done.stdout


def test_a_seed_fixes_the_faults_and_a_full_storm_has_every_kind():
    storm = faults.schedule("cluster", 1, 200)
    assert storm == faults.schedule("cluster", 1, 200) != faults.schedule("cluster", 2, 200)
    assert len(storm) == 200
    assert {fault.name for fault in storm} == set(faults.KINDS["cluster"])
