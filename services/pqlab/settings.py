"""Configuration, from environment variables that start with PQLAB_."""

from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from pqlab_spec.common import PoolName, Request


class LaunchedPool(Request):
    parallelism: int = Field(
        1, ge=1, description="Jobs that an experiment's rounds are split into."
    )


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PQLAB_", env_ignore_empty=True)

    home: Path = Field(default_factory=lambda: Path.home() / ".pqlab")
    database_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    # Accepted as an admin's without being stored.
    admin_token: SecretStr | None = None

    launcher: Literal["local", "argo"] = "local"
    # Pools whose workers the launcher starts. The first is the default target. Any other pool
    # comes into being when a standing worker names it.
    pools: dict[PoolName, LaunchedPool] = {"local": LaunchedPool()}
    # Where the local launcher's workers find the API.
    worker_url: str = "http://127.0.0.1:8000"
    argo_namespace: str = "default"
    argo_template: str = "pqlab-experiment"

    # Experiments that may be queued or running at once.
    queue_limit: int = Field(1000, ge=1)
    lease_seconds: float = Field(30, gt=0)
    # How long a job keeps a worker, or a machine's CPUs, while another waits.
    turn_seconds: float = Field(30, ge=0, le=86_400)
    # How long a job may wait for a core that no neighbour shares.
    wait_seconds: float = Field(60, ge=0, le=86_400)
    reconcile_seconds: float = Field(3, gt=0)
