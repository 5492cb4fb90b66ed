"""`pqlab serve` in a process of its own, and an admin's connection to it."""

import json
import re
import secrets

import httpx

from tests.support.cli import until


class Api:
    def __init__(self, url, token):
        self.url, self.token = url, token
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self.http = httpx.Client(
            base_url=f"{url}/api/v1", headers=headers, trust_env=False, timeout=60
        )

    def get(self, path):
        return self.http.get(path).raise_for_status().json()

    def post(self, path, **body):
        response = self.http.post(path, json=body)
        assert response.is_success, response.text
        return response.json()

    def submit(self, **experiment):
        return self.post("/experiments", **experiment)["id"]

    def answers(self, path="/experiments"):
        """Empty while the server or its database is away."""
        try:
            return self.get(path)
        except httpx.HTTPError:
            return {}

    def state(self, experiment_id):
        return self.answers(f"/experiments/{experiment_id}")

    def after_a_round(self, experiment_id):
        done = until(lambda: self.state(experiment_id), "an answer")["rounds_done"]
        until(lambda: self.state(experiment_id).get("rounds_done", 0) > done, "another round", 240)

    def waiting(self, experiment_id, words):
        def reason():
            waiting = self.state(experiment_id).get("waiting") or ""
            return words in waiting and waiting

        return until(reason, f"the reason {words!r}")

    def results(self, experiment_id, patience=300):
        """Once it has ended."""
        until(lambda: self.state(experiment_id).get("finished_at"), "the end", patience)
        return self.get(f"/experiments/{experiment_id}/results")

    def assert_each_round_once(self, experiment_id, rounds):
        results = self.results(experiment_id)
        assert results["status"] == "succeeded", results["failures"]
        assert {result["n"] for result in results["results"] if result["unit"] != "B"} == {rounds}
        lines = self.http.get(f"/experiments/{experiment_id}/samples").text.splitlines()
        first, *_ = series = [json.loads(line) for line in lines]
        same = ("case", "metric", "part", "target")
        numbers = [each["round"] for each in series if all(each[k] == first[k] for k in same)]
        assert sorted(numbers) == list(range(rounds))
        return results


class Server(Api):
    def __init__(self, pqlab, port=0):
        token = pqlab.environment.setdefault("PQLAB_ADMIN_TOKEN", secrets.token_hex(16))
        self.log = pqlab.folder / f"serve-{secrets.token_hex(4)}.log"
        with self.log.open("w") as log:
            self.process = pqlab.start("serve", "--port", port, stderr=log)

        def announced():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(r"serving on (\S+:(\d+));", self.log.read_text())

        url, self.port = until(announced, "the server").groups()
        super().__init__(url, token)
