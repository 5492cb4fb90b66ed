"""Compiles the runners and firmware into the wheel, so that every way of installing works."""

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
        from tools.native import firmware, runners

        # Not the checkout's bundle, which may hold runners of another commit.
        self._built = tempfile.TemporaryDirectory()
        for package, parts in (("pqlab_worker", runners), ("pqlab_agent", firmware)):
            folder = Path(self._built.name, package)
            folder.mkdir()
            parts.build_all(folder)
            build_data["force_include"][str(folder)] = f"{package}/bin"
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["tag"] = f"py3-none-{platform}"
        build_data["pure_python"] = False
