"""`pqlab peer`: the kemtls runner as a server for other machines."""

import os
from typing import NoReturn

from pqlab.errors import NotFoundError
from pqlab_worker import runners


def become(address: str) -> NoReturn:
    runner = runners.BUNDLE / "pqlab-kemtls"
    if not runner.exists():
        raise NotFoundError("the kemtls runner is not installed; see `pqlab doctor`")
    os.execv(runner, [str(runner), "peer", address])
