import io
import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
import typer

import rumorscope
from rumorscope.api.analysis import DEMO
from rumorscope.cli.commands import app

COMMANDS = typer.main.get_command(app).commands
CLAIM = "The Oster bridge collapsed."


@pytest.fixture
def run(tmp_path):
    (tmp_path / "posts.csv").write_text(f"id,text\n1,{CLAIM} 桥\n2,Nice day\n", encoding="utf-8")
    (tmp_path / "pairs.csv").write_text(f"claim,text\n{CLAIM},{CLAIM}\n")

    def run(*arguments, **environment):
        command = [sys.executable, "-m", "rumorscope", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, encoding="utf-8", env=os.environ | environment
        )

    return run


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_a_function_help_and_docs(name):
    manual = "".join(page.read_text("utf-8") for page in Path(__file__).parents[1].glob("docs/*.md"))
    assert getattr(rumorscope, name.replace("-", "_")).__doc__
    assert f"`{name}" in manual
    for parameter in COMMANDS[name].params:
        assert parameter.help
        assert all(option in manual for option in parameter.opts if option.startswith("--"))


def test_tables_go_to_standard_output_or_a_file(run, tmp_path):
    printed = pl.read_csv(io.StringIO(run("match", "posts.csv", "--claim", CLAIM).stdout))
    assert printed.select("post_id", "stance").rows() == [(1, "support")]
    assert run("stance", "pairs.csv", "-o", "out.parquet").stdout == ""
    assert pl.read_parquet(tmp_path / "out.parquet")["stance"].to_list() == ["support"]


def test_credibility_writes_a_page(run, tmp_path):
    assert run("credibility", DEMO / "articles", "-o", "scores.html").returncode == 0
    assert (tmp_path / "scores.html").read_text("utf-8").count('id="article-') == 4


def test_analyze_says_where_the_report_is(run, tmp_path):
    done = run("analyze", "posts.csv", "--claim", CLAIM, "-o", "out")
    assert (done.returncode, done.stdout) == (0, "")
    assert "report.html" in done.stderr
    assert (tmp_path / "out/report.html").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("analyze absent.csv --claim x -o out", "absent.csv does not exist"),
        ("match posts.csv", "--claims FILE or --claim TEXT"),
        ("serve absent", "holds no workspace"),
        ("analyze posts.csv --claim x -o pairs.csv", "not a folder"),
        ("stance posts.csv", 'no "claim" column'),
        ("read posts.csv -o posts.csv", "is an input"),
        ("read posts.csv -o out.docx", "which format"),
    ],
)
def test_bad_input_gets_a_message_and_no_traceback(run, arguments, message):
    done = run(*arguments.split())
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_offline_with_no_model_says_how_to_get_one(run, tmp_path):
    done = run("stance", "pairs.csv", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "hub"), RUMORSCOPE_BASE_MODEL="")
    assert done.returncode == 1
    assert "480 MB" in done.stderr
    assert "RUMORSCOPE_BASE_MODEL" in done.stderr


def test_starting_up_imports_nothing_heavy():
    code = "import sys, rumorscope.cli; print({'polars', 'numpy', 'onnxruntime', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
