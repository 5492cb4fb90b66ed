"""PostgreSQL, Redis, the API and Celery, as processes on loopback."""

from contextlib import ExitStack, closing, contextmanager

import psutil

from tests.support.cli import Pqlab
from tests.support.lab import Lab
from tests.support.server import Server
from tests.support.services import PostgreSQL, Redis


class DurablePostgreSQL(PostgreSQL):
    """Its commits wait for the disk, which those of the tests' server do not."""

    def command(self):
        return [word for word in super().command() if word != "-F"]

    def processes(self):
        return psutil.Process(self._process.pid).children()


class Site:
    def __init__(self, folder, stack):
        self._folder, self._stack, self._folders = folder, stack, 0
        self.postgresql = DurablePostgreSQL(self._new_folder())
        stack.callback(self.postgresql.stop)
        self._redis = Redis(self._new_folder())
        stack.callback(self._redis.stop)
        self._redis.start()

    def new_lab(self, store="PostgreSQL"):
        url = self.postgresql.new_database() if store == "PostgreSQL" else None
        lab = self._stack.enter_context(closing(Lab(self._new_folder(), url)))
        lab.control.close()  # its background tasks are Celery's here
        return lab

    @contextmanager
    def serving(self, lab, tasks=False):
        lab.database.run_alone(["VACUUM ANALYZE", "CHECKPOINT"])  # as a store at rest would have
        environment = {
            "PQLAB_DATABASE_URL": lab.settings.database_url.get_secret_value(),
            "PQLAB_REDIS_URL": self._redis.url,
        }
        with ExitStack() as stack:
            pqlab = stack.enter_context(closing(Pqlab(self._new_folder(), **environment)))
            if tasks:
                log = stack.enter_context((pqlab.folder / "tasks.log").open("w"))
                pqlab.start("tasks", "work", stderr=log)
                pqlab.start("tasks", "beat", stderr=log)
            yield Server(pqlab)

    def _new_folder(self):
        self._folders += 1
        folder = self._folder / str(self._folders)
        folder.mkdir()
        return folder
