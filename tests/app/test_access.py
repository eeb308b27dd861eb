"""The guards, through the app's settings. Nothing here listens on any address."""

import pytest

from rumorscope import RumorscopeError
from rumorscope.app.access import MOST_BYTES, Access

TOKEN = "an-invented-token"
CLAIM = {"claim": "The moon is hollow."}


def test_foreign_hosts_and_origins_are_refused(app):
    def status(**headers):
        return app.get("/api/status", headers=headers).status_code

    assert {status(host=host) for host in ("localhost:8765", "127.0.0.1", "[::1]:80")} == {200}
    assert {status(host=host) for host in ("other.example", "localhost.example", "192.0.2.1", "a@localhost", "")} == {
        403
    }
    for origin in ("http://other.example", "null", "http://localhost:9"):
        assert app.post("/api/claims", json=CLAIM, headers={"origin": origin}).status_code == 403
    assert len(app.read("claims")) == 4
    assert app.post("/api/claims", json=CLAIM, headers={"origin": "http://localhost"}).status_code == 200
    assert "frame-ancestors 'none'" in app.get("/").headers["content-security-policy"]


def test_only_the_loopback_goes_without_a_token():
    assert {Access.of(host).token for host in ("127.0.0.1", "::1", "localhost")} == {None}
    elsewhere = [Access.of(host) for host in ("0.0.0.0", "::", "", "192.0.2.1", "desk.example")]
    assert len({access.token for access in [*elsewhere, Access.of("127.0.0.1", names=["desk.example"])]} - {None}) == 6
    with pytest.raises(RumorscopeError, match="12 or more"):
        Access.of("0.0.0.0", "")


def test_the_token_is_taken_as_a_bearer_or_once_from_the_address(opened, folder):
    with opened(folder, Access.of("0.0.0.0", TOKEN, ["desk.example"])) as app:
        bearer = {"authorization": f"Bearer {TOKEN}"}
        assert {app.get(path).status_code for path in ("/", "/api/labels.csv", "/docs", "/?token=wröng")} == {401}
        hosts = ("desk.example", "192.0.2.1:8765", "other.example")
        assert [app.get("/api/status", headers=bearer | {"host": host}).status_code for host in hosts] == [
            200,
            200,
            403,
        ]
        assert TOKEN not in str(app.get(f"/?token={TOKEN}").raise_for_status().url)
        assert app.get("/api/status").status_code == 200


def test_too_large_a_request_is_refused_unread(app):
    assert app.post("/api/labels.csv", headers={"content-length": str(MOST_BYTES + 1)}).status_code == 413
