"""Running the commands of docs/operations.md as they are printed."""

import os
import re
import subprocess
from pathlib import Path

_PAGE = Path(__file__).parents[2] / "docs/operations.md"


def follow(pqlab, words, *programs):
    """Runs the block that has these words, with pqlab and these programs on the PATH."""
    blocks = re.findall(r"```sh\n(.*?)```", _PAGE.read_text(), re.DOTALL)
    (script,) = (block for block in blocks if words in block)
    folders = [str(Path(program).parent) for program in (pqlab.executable, *programs)]
    environment = pqlab.environment | {"PATH": os.pathsep.join([*folders, os.environ["PATH"]])}
    command = ["sh", "-ec", script]
    return subprocess.run(command, env=environment, cwd=pqlab.folder, capture_output=True)
