"""The manual's examples, run on a few of the demo's invented posts, and its links."""

import re
import runpy
import shlex
import shutil
import tomllib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from random import Random
from threading import Thread

import polars as pl
import pytest
import typer
from markdown_it import MarkdownIt

from rumorscope.api.analysis import DEMO
from rumorscope.cli.commands import app
from rumorscope.models.weights import SHIPPED
from rumorscope.sources.articles import read_articles

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
PROGRAM = typer.main.get_command(app)
PLACEHOLDER = re.compile(r"\[|\.\.\.|\b[A-Z]{3,}\b")
# These are slow, never return or need a cluster, and have tests of their own.
ONLY_PARSED = re.compile(r"(^|rumorscope\.)(demo|serve|train)(?![\w-])|\bray\b")


def tokens(page, *kinds):
    blocks = MarkdownIt().enable("table").parse(page.read_text("utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ())) if token.type in kinds]


def commands(block):
    """The words after `rumorscope` in each command of a fenced block."""
    lines = re.findall(r"(?:^|bin/)rumorscope (.*)", block.content.replace("\\\n", " "), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def is_synopsis(words):
    return any(PLACEHOLDER.search(word) for word in words if " " not in word)


def examples(page):
    return [block for block in tokens(page, "fence") if block.info == "python" or commands(block)]


def anchors(page):
    source = page.read_text("utf-8").splitlines()
    titles = (source[heading.map[0]].lstrip("# ").lower() for heading in tokens(page, "heading_open"))
    return {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Every file that an example names. The labels and ratings are arbitrary."""
    folder = tmp_path_factory.mktemp("manual")
    # Times are moved to before those that the examples name.
    demo = pl.read_csv(DEMO / "posts.csv").with_columns(pl.col("time").str.replace("2031", "2021"))
    chatter = pl.read_csv(ROOT / "tests/data/demo_intended.csv").filter(stance="unrelated")
    stories = demo.filter(kind="post").join(chatter, "id", how="semi", maintain_order="left").head(26)
    thread, claims = demo.filter(thread_id="p0352").head(5), pl.read_csv(DEMO / "claims.csv").head(1)
    pairs = thread.select("text", claim=pl.lit(claims["claim"][0]), stance=pl.lit("deny"))

    shutil.copytree(SHIPPED["fast"], folder / "my-model")
    shutil.copytree(DEMO / "articles", folder / "folder")
    shutil.copy(DEMO / "articles/courier.html", folder / "story.html")
    shutil.copy(DEMO / "authorities.csv", folder)
    articles = read_articles(DEMO / "articles", fetch=False)
    (folder / "notes.md").write_text(articles["text"][0], "utf-8")
    sentences = re.split(r"(?<=\.)\s+", " ".join(articles["text"]))
    rated = [(" ".join(Random(number).sample(sentences, 14)), 1 + number % 5) for number in range(30)]

    tables = {
        "posts.csv": pl.concat([stories, thread]),
        "export.csv monday.csv": thread,
        "tuesday.csv": stories.head(3),
        "posts.jsonl": thread.head(1),
        "comments.jsonl": thread.tail(-1),
        "export.xlsx": thread.rename({"text": "What was said", "parent_id": "answers"}),
        "claims.csv claims.xlsx": claims,
        "pairs.csv test.csv": pairs,
        "train.csv": pl.DataFrame({"claim": "Bees can count.", "text": ["No way.", "True!"], "stance": ["D", "S"]}),
        "replies.csv": pairs.select("claim", "stance", post_id=17, method=pl.lit("Ref+Org")),
        "labels.csv": thread.select(post_id="id", stance=pl.Series(list("DDSCQ")), stance_2=pl.Series(list("DDCCQ"))),
        "gold.csv": pl.DataFrame({"post_id": thread["id"][0], "claim_id": claims["id"]}),
        "events.csv": stories.select(post_id="id", rumor=pl.int_range(pl.len()) % 2),
        "table.csv": articles.head(1),
        "ours.csv": pl.DataFrame(rated, ["text", "rating"], orient="row"),
    }
    for names, table in tables.items():
        writers = {".csv": table.write_csv, ".jsonl": table.write_ndjson, ".xlsx": table.write_excel}
        for name in names.split():
            writers[Path(name).suffix](folder / name)
    return folder


@pytest.fixture(scope="module")
def site(files):
    """Stands in for every web address in the examples."""
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=files)) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, files, site, tmp_path, monkeypatch, capsys, caplog):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "desk"))
    names = {}
    for block in examples(page):
        if block.info == "python":
            code = compile(block.content, page, "exec")
            if not ONLY_PARSED.search(block.content):
                exec(code, names)
        for words in commands(block):
            if is_synopsis(words):
                continue
            if ONLY_PARSED.search(" ".join(words)):
                PROGRAM.commands[words[0]].make_context(words[0], words[1:])
                continue
            capsys.readouterr()
            assert not PROGRAM([re.sub(r"^https?://[^/]+", site, word) for word in words], standalone_mode=False)
            assert Path(words[words.index("-o") + 1]).exists() if "-o" in words else capsys.readouterr().out, words
    assert "skipped" not in caplog.text


def test_every_command_that_is_named_has_its_options():
    fenced = [words for page in PAGES for block in tokens(page, "fence") for words in commands(block)]
    inline = [code.content.split() for page in PAGES for code in tokens(page, "code_inline")]
    named = [words[1:] for words in inline if words[0] == "rumorscope" and words[1:]]
    named += [words for words in inline if words[0] in PROGRAM.commands]
    assert len(fenced) > 20 < len(named)
    for words in fenced + named:
        command = PROGRAM if words[0].startswith("-") else PROGRAM.commands[words[0]]
        real = {option for each in command.params for option in each.opts + each.secondary_opts} | {"--help"}
        assert set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", " ".join(words))) <= real, words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_scripts_exist(page):
    for link in tokens(page, "link_open", "image"):
        if "://" not in (address := link.attrGet("href") or link.attrGet("src")):
            path, _, anchor = address.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), address
            assert not anchor or anchor in anchors(target), address
    for code in tokens(page, "fence", "code_inline"):
        for path in re.findall(r"(?<![\w/])(?:benchmarks|recipe|examples|tests|src|\.ci)/[\w./-]*", code.content):
            assert (ROOT / path).exists(), path


def test_the_tour_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pl.Config():
        tour = runpy.run_path(ROOT / "examples/tour.py")
    assert all(len(tour[name]) for name in ("overall", "denials", "deciding", "stories", "articles"))
    assert (tmp_path / "rumorscope-tour/report.html").exists()


def test_the_citation_names_this_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
