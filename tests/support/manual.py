"""The manual's examples, read from its pages and run as they are printed."""

import os
import re
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
PAGES = [*CHECKOUT.glob("*.md"), *sorted(CHECKOUT.glob("docs/*.md"))]


def blocks(language):
    fence = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    return [block for page in PAGES for block in fence.findall(page.read_text())]


def example(words, language="sh"):
    """The one block that has these words."""
    (found,) = (block for block in blocks(language) if words in block)
    return found


def follow(pqlab, words, *programs, instead=None):
    """Runs the block that has these words, with pqlab and these programs on the PATH.

    `instead` maps what a reader would replace, such as ID, to its replacement.
    """
    script = example(words)
    for placeholder, value in (instead or {}).items():
        assert placeholder in script
        script = script.replace(placeholder, str(value))
    folders = [str(Path(program).parent) for program in (pqlab.executable, *programs)]
    environment = pqlab.environment | {"PATH": os.pathsep.join([*folders, os.environ["PATH"]])}
    return subprocess.run(
        ["bash", "-ec", script], env=environment, cwd=pqlab.folder, capture_output=True, text=True
    )
