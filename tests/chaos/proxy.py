"""The workers' way to the API: it balances, keeps the ledger, and mistreats uploads on request."""

import itertools
import json
import queue
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from pqlab_spec.jobs import Chunk
from tests.support.cli import until

from .ledger import Upload

_JOB = re.compile(r"/jobs/([^/]+)/(?:rounds/(\d+)|heartbeat)$")


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: dict[str, str]
    body: bytes

    def lease(self):
        """The job and fence of an upload or a heartbeat."""
        match = _JOB.search(self.path)
        return match and (match[1], json.loads(self.body)["fence"])


class Proxy(ThreadingHTTPServer):
    def __init__(self, upstreams, ledger):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self._upstreams, self._ledger = itertools.cycle(upstreams), ledger
        self._http = httpx.Client(trust_env=False, verify=False, timeout=120)
        self._mishaps = queue.SimpleQueue()
        self._cut_off = set()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def mistreat(self, mishap, seconds):
        """Has one of the methods below handle the next upload. The event says when it has come."""
        struck = threading.Event()
        self._mishaps.put((mishap, seconds, struck))
        return struck

    def drop(self, request, seconds):
        return None

    def drop_answer(self, request, seconds):
        self._deliver(request)

    def drop_half(self, request, seconds):
        """As when the second of two chunks is lost."""
        chunk = Chunk.model_validate_json(request.body)
        half = Chunk(fence=chunk.fence, blocks=chunk.blocks[:1])
        self._deliver(replace(request, body=half.model_dump_json().encode()))

    def delay(self, request, seconds):
        """With its lease's heartbeats lost meanwhile, until a successor has the job, if soon."""
        job_id, fence = lease = request.lease()
        self._cut_off.add(lease)
        with suppress(TimeoutError):
            until(lambda: self._ledger.fences.get(job_id, 0) > fence, patience=2 * seconds)
        self._cut_off.discard(lease)
        return self._deliver(request)

    def repeat(self, request, seconds):
        """Twice at the same time, and once more later."""
        for wait in (0, seconds):
            threading.Timer(wait, self._deliver, [request]).start()
        return self._deliver(request)

    def answer(self, request):
        """None breaks the connection."""
        if request.lease() in self._cut_off:
            return None
        if request.method == "PUT":
            with suppress(queue.Empty):
                mishap, seconds, struck = self._mishaps.get_nowait()
                struck.set()
                return mishap(self, request, seconds)
        return self._deliver(request)

    def _deliver(self, request):
        job_id, _ = request.lease() or (None, None)
        newest_fence = self._ledger.fences.get(job_id, 0)
        response = self._forward(request)
        status = response and response.status_code
        if status == 500:
            self._ledger.incidents.append(f"{request.method} {request.path} was answered with 500")
        if request.method == "PUT":
            number, chunk = (
                int(_JOB.search(request.path)[2]),
                Chunk.model_validate_json(request.body),
            )
            self._ledger.uploads.append(Upload(job_id, number, chunk, newest_fence, status))
        elif request.path.endswith("/leases") and status == 200:
            self._ledger.grant(response.json()["job_id"], response.json()["fence"])
        elif request.path.endswith("/experiments") and status == 201:
            self._ledger.accept(response.json()["id"])
        return response

    def _forward(self, request):
        for _ in range(2):
            url = next(self._upstreams) + request.path
            try:
                return self._http.request(
                    request.method, url, headers=request.headers, content=request.body
                )
            except httpx.ConnectError:
                continue  # it was not sent, so another replica may have it
            except httpx.TransportError:
                break
        return None


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            return  # its sender was killed
        kept = ("Authorization", "Content-Type", "Idempotency-Key")
        headers = {name: self.headers[name] for name in kept if name in self.headers}
        if response := self.server.answer(Request(self.command, self.path, headers, body)):
            self.send_response(response.status_code)
            self.send_header("Content-Length", str(len(response.content)))
            self.end_headers()
            self.wfile.write(response.content)

    do_GET = do_POST = do_PUT = relay  # noqa: N815

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass
