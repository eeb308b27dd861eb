"""Every article here is invented, and every address that is fetched is a server that the test starts."""

import contextlib
import gzip
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import polars as pl
import pytest

from rumorscope.errors import RumorscopeError
from rumorscope.files import MANIFEST
from rumorscope.sources import web
from rumorscope.sources.articles import read_articles

BODY = "The café by the harbour opened again on Monday, after a week in which the river stood in its kitchen. " * 4
PAGE = f"""<!doctype html><html><head><meta charset="windows-1252"><title>The flood</title>
<link rel="canonical" href="https://news.example.org/flood"></head><body><nav><a href="/">Home</a></nav>
<article><p>{BODY}</p><p>Nobody was hurt, the owner said.</p></article><script>track()</script></body></html>"""
TEXT = f"{BODY.strip()}\n\nNobody was hurt, the owner said."


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        status, headers, body = {
            "/page": (200, {"Content-Type": "text/html"}, PAGE.encode("cp1252")),
            "/text": (200, {"Content-Type": "text/plain", "Content-Encoding": "gzip"}, gzip.compress(BODY.encode())),
            "/moved": (302, {"Location": "/page"}, b""),
            "/loop": (302, {"Location": "/loop"}, b""),
            "/paper": (200, {"Content-Type": "application/pdf"}, b"%PDF"),
            "/large": (200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 11 * 2**20, 1)),
            "/cut": (200, {"Content-Length": "9999"}, b"<html>"),
            "/drip": (200, {}, b""),
        }.get(self.path, (404, {}, b""))
        with contextlib.suppress(ConnectionError):
            time.sleep(self.path == "/silent")
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
            for _ in range(40 * (self.path == "/drip")):
                self.wfile.write(b" ")
                time.sleep(0.05)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_saved_page_gives_its_article_title_and_address(save):
    articles = read_articles(save(PAGE, "flood.html", "cp1252"), fetch=False)
    assert articles.rows() == [("flood.html", TEXT, "The flood", "https://news.example.org/flood")]


def test_markdown_loses_its_marks(save):
    markdown = (
        "---\nlayout: post\n---\n# The *flood*\n\nSee [the lab](https://example.org/?a),\r\n**now**. ![map](m.png)"
    )
    articles = read_articles(save(markdown, "flood.md"), fetch=False)
    assert articles.select("title", "text").row(0) == ("The flood", "The flood\n\nSee the lab, now. ")


@pytest.mark.parametrize("name", ["empty.txt", "empty.md", "empty.html"])
def test_an_empty_file_keeps_its_row(save, name):
    assert read_articles(save("", name), fetch=False)["text"].to_list() == [""]


def test_a_folder(save, tmp_path, caplog):
    for name in ("a.txt", "more/a.txt", "a_files/frame.html", ".hidden.txt", "paper.pdf"):
        save(BODY, name)
    save("Headline,Content\nThe flood,It rained.\n", "table.csv")
    articles = read_articles(tmp_path, fetch=False)
    assert articles["id"].to_list()[:2] == ["a.txt", "more/a.txt"]
    assert articles.select("title", "text").rows()[2:] == [("The flood", "It rained.")]
    assert "paper.pdf is of a type that cannot be read" in caplog.text
    assert "rating" not in articles


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
def test_a_table_with_ratings(frame, caplog):
    articles = read_articles(
        frame({"id": [1, 1, 2], "text": ["a", None, "c"], "rating": ["3,5", "good", None]}), fetch=False
    )
    assert articles.select("id", "text", "rating").rows() == [("1", "a", 3.5), ("1 (2)", "", None), ("2", "c", None)]
    assert "not a number" in caplog.text
    assert "another's id" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("links.csv", "url,title\nhttps://example.org,Flood\n", 'no "text" column'),
        ("header.csv", "id,text\n", "No article"),
        ("paper.pdf", "%PDF", "Save the article as"),
    ],
)
def test_files_without_an_article(save, name, content, message):
    with pytest.raises(RumorscopeError, match=message):
        read_articles(save(content, name), fetch=False)


def test_a_missing_path_is_an_error_even_among_others(save, tmp_path):
    with pytest.raises(RumorscopeError, match="does not exist"):
        read_articles(save(BODY, "a.txt"), tmp_path / "b.txt", fetch=False)


def test_only_named_addresses_are_fetched_and_only_when_allowed(server):
    with pytest.raises(RumorscopeError, match="not fetched"):
        read_articles(f"{server.url}/page", fetch=False)
    read_articles(pl.DataFrame({"text": [None, "a"], "url": f"{server.url}/page"}), fetch=True)
    assert server.asked == []


def test_fetching(server, caplog):
    articles = read_articles(*(f"{server.url}/{path}" for path in ("moved", "gone", "text")), fetch=True)
    assert articles.select("url", "text").rows() == [
        (f"{server.url}/moved", TEXT),
        (f"{server.url}/text", BODY.strip()),
    ]
    assert "status 404" in caplog.text


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("gone", "404"),
        ("loop", "redirects"),
        ("paper", "application/pdf"),
        ("large", "larger than 10 MiB"),
        ("cut", "broken"),
    ],
)
def test_pages_that_cannot_be_fetched(server, path, message):
    with pytest.raises(RumorscopeError, match=message):
        read_articles(f"{server.url}/{path}", fetch=True)


@pytest.mark.parametrize("path", ["silent", "drip"])
def test_a_slow_server(server, monkeypatch, path):
    monkeypatch.setattr(web, "SECONDS", 0.2)
    with pytest.raises(RumorscopeError, match=r"more than 0\.2 seconds"):
        read_articles(f"{server.url}/{path}", fetch=True)


def test_a_port_that_does_not_listen(server):
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        with pytest.raises(RumorscopeError, match="could not be fetched"):
            read_articles(f"http://127.0.0.1:{own.getsockname()[1]}/", fetch=True)


def test_earlier_results_in_a_folder_are_not_read_as_articles(tmp_path, caplog):
    (tmp_path / "flood.txt").write_text(BODY, "utf-8")
    (tmp_path / "results").mkdir()
    for name, content in {MANIFEST: "[]", "report.html": PAGE, "posts.csv": "id,text\n1,A post\n"}.items():
        (tmp_path / "results" / name).write_text(content, "utf-8")
    assert read_articles(tmp_path, fetch=False)["id"].to_list() == ["flood.txt"]
    assert "1 folder of earlier results was skipped" in caplog.text
