"""Compiles the runners into the wheel, so that every way of installing gives a working product."""

import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class RunnersHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return  # `make build` puts a checkout's runners in place
        sys.path.insert(0, self.root)
        from tools.native import runners

        # Not the checkout's bundle, which may hold runners of another commit.
        self._built = tempfile.TemporaryDirectory()
        runners.build_all(Path(self._built.name))
        build_data["force_include"][self._built.name] = "pqlab_worker/bin"
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["tag"] = f"py3-none-{platform}"
        build_data["pure_python"] = False
