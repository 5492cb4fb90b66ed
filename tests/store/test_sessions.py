import pytest
from pydantic import SecretStr
from sqlalchemy import update

from pqlab.errors import BadInputError
from pqlab.store import sessions, tokens
from pqlab.store.tables import SessionRow, TokenRow, now
from pqlab_spec.tokens import TokenRequest


@pytest.fixture
def session(lab):
    with lab.database.writing() as opened:
        yield opened


@pytest.mark.parametrize("expiring", [TokenRow, SessionRow])
def test_a_session_ends_when_it_or_its_token_expires(lab, session, expiring):
    token = tokens.create(session, TokenRequest(role="viewer")).token
    cookie = sessions.begin(session, lab.settings, f" {token}\n")
    assert sessions.find(session, lab.settings, cookie).role == "viewer"
    session.execute(update(expiring).values(expires_at=now()))
    assert sessions.find(session, lab.settings, cookie) is None


def test_replacing_the_configured_token_ends_its_sessions(lab, session):
    first, second = (lab.settings.model_copy(update={"admin_token": SecretStr(t)}) for t in "ab")
    cookie = sessions.begin(session, first, "a")
    assert sessions.find(session, first, cookie).role == "admin"
    assert sessions.find(session, second, cookie) is None


def test_a_cookie_cannot_name_a_stronger_token(lab, session):
    weak, strong = (tokens.create(session, TokenRequest(role=r)) for r in ("viewer", "admin"))
    cookie = sessions.begin(session, lab.settings, weak.token)
    assert sessions.find(session, lab.settings, cookie.replace(weak.id, strong.id)) is None


def test_an_invitation_signs_in_one_browser(lab, session):
    code = sessions.invite(session)
    cookie = sessions.accept(session, lab.settings, code)
    assert sessions.find(session, lab.settings, cookie).role == "submitter"
    with pytest.raises(BadInputError, match="has been used"):
        sessions.accept(session, lab.settings, code)
