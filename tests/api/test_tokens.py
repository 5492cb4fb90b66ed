import hashlib
import json
import re
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import update

from pqlab.store.tables import TokenRow, now
from tests.support.cli import Pqlab, until
from tests.support.dashboard import Visit
from tests.support.guarded import bearer
from tests.support.lab import PAIR, claim_for
from tests.support.server import Api


def stored(home):
    return b"".join(file.read_bytes() for file in home.glob("pqlab.sqlite*"))


def test_a_token_is_shown_once_and_listed_and_only_its_hash_is_stored(idle):
    made = idle.post("/tokens", role="viewer", name="ada", days=2)
    token = made.pop("token")
    assert made in idle.get("/tokens")
    cookie, *_ = Visit(idle.url, token).http.cookies.values()
    store = stored(idle.lab.settings.home)
    assert hashlib.sha256(token.encode()).hexdigest().encode() in store
    for secret in (token, idle.token, cookie.partition(".")[2]):
        assert secret.encode() not in store


def revoke(server, token_id):
    server.http.delete(f"/tokens/{token_id}").raise_for_status()


def expire(server, token_id):
    with server.lab.database.writing() as session:
        session.execute(update(TokenRow).where(TokenRow.id == token_id).values(expires_at=now()))


@pytest.mark.parametrize("end", [revoke, expire])
def test_when_a_token_ends_so_do_its_session_and_its_open_stream(idle, end):
    made, experiment = idle.post("/tokens", role="viewer", days=1), idle.lab.submit()
    headers, visit = bearer(made["token"]), Visit(idle.url, made["token"])
    with idle.http.stream("GET", f"/experiments/{experiment}/events", headers=headers) as events:
        lines = events.iter_lines()
        assert next(lines) == "event: progress"
        end(idle, made["id"])
        idle.post(f"/experiments/{experiment}/cancel")
        assert "cancelled" not in "".join(lines)
    assert idle.http.get("/catalog", headers=headers).status_code == 401
    assert visit.get().url.path == "/ui/sign-in"


def test_a_token_expires_after_its_days(idle):
    headers = bearer(idle.post("/tokens", role="viewer", days=1e-9)["token"])
    assert idle.http.get("/catalog", headers=headers).status_code == 401


@pytest.mark.parametrize("form", ["text", "json"])
def test_no_token_code_or_cookie_reaches_the_log(tmp_path, form):
    log = tmp_path / "log"
    with closing(Pqlab(tmp_path, PQLAB_LOG_FORMAT=form)) as pqlab, log.open("w") as stderr:
        link = pqlab.start("serve", "--port=0", stderr=stderr).stdout.readline().split()[-1]
        url, code = re.fullmatch(r"(.*)/ui/sign-in\?code=(.+)", link).groups()
        visit = Visit(url)
        visit.http.get(link).raise_for_status()
        visit.http.post("/ui/sign-in", data={"code": code}).raise_for_status()
        (cookie,) = visit.http.cookies.values()
        token = pqlab("token", "create", "--role=admin").stdout.strip()
        api = Api(url, token)

        # A launched worker has a token of its own, and writes to the same log.
        api.results(api.submit(**PAIR, rounds=1))
        # The token where it does not belong.
        api.http.get(f"/experiments/{token}?access_token={token}")
        api.http.request(token, "/catalog")
        api.http.get("/catalog", headers={"Upgrade": token, "Connection": "Upgrade"})
        claim = claim_for("rack").model_copy(update={"worker": token}).model_dump_json()
        api.http.post("/leases", content=claim)
        api.submit(**PAIR, targets="rack")
        api.http.post("/leases", content=claim).raise_for_status()
        # A fault, with its traceback; then a database that fails while it looks for the token.
        with closing(sqlite3.connect(tmp_path / "home/pqlab.sqlite", timeout=60)) as database:
            database.executescript(f"UPDATE tokens SET created_at = '{token}' WHERE job_id IS NULL")
            assert api.http.get("/tokens").status_code == 500
            assert visit.http.get("/ui/").status_code == 500
            database.executescript("ALTER TABLE tokens RENAME TO gone")
            assert api.http.get("/tokens").status_code == 503
            assert Visit(url).http.post("/ui/sign-in", data={"token": token}).status_code == 503
        until(lambda: "Traceback" in log.read_text(), "the traceback")
    text = log.read_text()
    for evidence in ("ended", "claimed by [a token]", "the database is unavailable"):
        assert evidence in text
    assert not re.search(r"pqlab_[\w-]{43}", text)
    assert code not in text
    assert cookie.partition(".")[2] not in text
    if form == "json":
        assert all(json.loads(line)["message"] for line in text.splitlines())
