"""On a real Ray cluster of two nodes. Chunks are made small, so that few posts fill several."""

import gc
import io
import os
import runpy
import signal
import socket
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.util import find_spec
from pathlib import Path
from threading import Thread

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import rumorscope
from rumorscope import RumorscopeError, extras
from rumorscope.api.analysis import DEMO
from rumorscope.cluster.connection import on_cluster
from rumorscope.cores import cores
from rumorscope.matching import matcher
from rumorscope.models import stages

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:ray")

CLAIMS = pl.read_csv(DEMO / "claims.csv")
POSTS = pl.read_csv(DEMO / "posts.csv", infer_schema=False).slice(100, 70)
PAIRS = POSTS.select("text", claim=pl.lit(CLAIMS["claim"][0])).drop_nulls()


@pytest.fixture(scope="module")
def address(_own_cache):
    if not find_spec("ray"):
        pytest.skip("needs the ray extra")
    with runpy.run_path(str(Path(__file__).with_name("loopback.py")))["two_nodes"]() as address:
        yield address
        sys.modules["ray"].shutdown()


@pytest.fixture
def joined(address, monkeypatch):
    """One connection serves several tests, since each new one starts new workers."""
    import ray

    monkeypatch.setattr(stages, "FEWEST_SENT", 10)
    monkeypatch.setattr(stages, "SMALLEST_CHUNK", 4)
    monkeypatch.setattr(matcher, "SCORES_AT_ONCE", 8 * len(CLAIMS))
    ray.init(address, ignore_reinit_error=True, log_to_driver=False)
    return address


@pytest.fixture
def apart(address):
    gc.collect()  # Whatever earlier tests left of Ray's must go while it is still connected.
    sys.modules["ray"].shutdown()


@pytest.fixture
def sent(joined, monkeypatch):
    """The names of the works that went to the cluster."""
    from rumorscope.cluster.driver import RayCluster

    names, send = [], RayCluster.map

    def noting(self, work, chunks):
        names.append(getattr(getattr(work, "func", work), "__name__", type(work).__name__))
        return send(self, work, chunks)

    monkeypatch.setattr(RayCluster, "map", noting)
    return names


def test_a_killed_worker_loses_no_row_and_doubles_none(joined, tmp_path, monkeypatch):
    from rumorscope.cluster.driver import RayCluster

    send, driver, diary = RayCluster.map, os.getpid(), tmp_path / "diary"

    def with_a_death(self, work, chunks):
        fatal = chunks[len(chunks) // 2]

        def dying(chunk):
            result = work(chunk)
            if os.getpid() != driver:
                dies = chunk == fatal and not diary.with_name("died").exists()
                with diary.open("a") as file:
                    print(os.getpid(), chunk == fatal, file=file)
                if dies:
                    diary.with_name("died").touch()
                    os.kill(os.getpid(), signal.SIGKILL)
            return result

        return send(self, dying, chunks)

    monkeypatch.setattr(RayCluster, "map", with_a_death)
    assert_frame_equal(rumorscope.stance(PAIRS, ray=joined), rumorscope.stance(PAIRS), check_exact=True)
    lines = [line.split() for line in diary.read_text().splitlines()]
    killed, successor = (worker for worker, is_fatal in lines if is_fatal == "True")
    assert killed != successor
    assert len(lines) > 5


def test_both_nodes_work_at_once_with_a_thread_each(joined, tmp_path):
    driver = os.getpid()

    def work(_):
        import time

        node = Path(os.environ["RUMORSCOPE_CACHE"]).name
        if os.getpid() != driver:
            (tmp_path / node).touch()
            for _ in range(1200):
                time.sleep(0.1 * (len(list(tmp_path.iterdir())) < 2))
        return node, cores(), pl.thread_pool_size()

    with on_cluster(joined):
        found = {result for _, result in stages.stage(work, ["text"] * 20, "Testing", 2)}
    assert found == {("head", 1, 1), ("other", 1, 1)}


@pytest.mark.parametrize(
    ("function", "options", "works"),
    [
        (rumorscope.match, {"claims": CLAIMS}, {"_screened", "_pairs", "_Scorer"}),
        (rumorscope.verify, {"claims": CLAIMS}, {"_pairs", "_Scorer"}),
        (rumorscope.warn, {"by": "thread"}, {"_pooled", "_Scorer"}),
    ],
)
def test_results_are_those_of_a_local_run(joined, sent, function, options, works):
    local = function(POSTS, **options)
    assert len(local)
    assert not sent
    assert_frame_equal(function(POSTS, **options, ray=joined), local, check_exact=True)
    assert set(sent) == works


def test_an_analysis_is_the_local_one_and_its_workspace_keeps_what_workers_compute(joined, sent, tmp_path, monkeypatch):
    from rumorscope.models.network import Network
    from rumorscope.workspace.outputs import Outputs

    local = rumorscope.analyze(POSTS, claims=CLAIMS)
    spread = rumorscope.analyze(POSTS, claims=CLAIMS, output=tmp_path, ray=joined)
    assert {"_screened", "_pairs", "_Scorer"} <= set(sent)
    for name, table in local.tables.items():
        assert_frame_equal(spread.tables[name], table, check_exact=True)
    monkeypatch.setattr(Network, "pool", lambda *_: pytest.fail("computed again here"))
    monkeypatch.setattr(Outputs, "keep", lambda *_: pytest.fail("computed again on a worker"))
    for ray in (None, "auto"):
        assert_frame_equal(rumorscope.analyze(output=tmp_path, ray=ray).stances, local.stances, check_exact=True)


def test_a_small_stage_stays_here(joined, sent, caplog):
    with caplog.at_level("INFO", "rumorscope"):
        assert len(rumorscope.stance(PAIRS.head(9), ray=joined)) == 9
    assert not sent
    assert "all ran here" in caplog.text


def test_a_node_with_other_code_is_refused(joined, monkeypatch):
    from rumorscope.cluster import driver

    ours = driver.installation()
    monkeypatch.setattr(driver, "installation", lambda: ours | {"rumorscope": "newer"})
    with pytest.raises(RumorscopeError, match=rf"On the Ray node .+: rumorscope is {ours['rumorscope']}, not newer"):
        rumorscope.stance(PAIRS, ray=joined)


def test_a_node_with_another_base_model_is_refused(joined, monkeypatch):
    monkeypatch.setattr("rumorscope.models.stance.fingerprint", lambda _: "another")
    with pytest.raises(RumorscopeError, match=r"On the Ray node .+ not the one that the run began with"):
        rumorscope.stance(PAIRS, ray=joined)


def test_a_node_without_the_base_model_says_how_to_get_it(joined, tmp_path, monkeypatch):
    from rumorscope.cluster import driver

    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "RUMORSCOPE_BASE_MODEL": ""}
    monkeypatch.setattr(driver, "ENVIRONMENT", driver.ENVIRONMENT | offline)
    with pytest.raises(RumorscopeError, match=r"On the Ray node .+ set RUMORSCOPE_BASE_MODEL"):
        rumorscope.stance(PAIRS, ray=joined)


def test_a_connection_to_another_cluster_is_not_used(joined):
    with pytest.raises(RumorscopeError, match="already connected"):
        rumorscope.stance(PAIRS, ray="127.0.0.1:1")


def test_the_command_prints_its_table_and_nothing_of_rays(address, apart):
    texts = [*CLAIMS["claim"], *(f"Bus {n} late again" for n in range(1100))]
    posts = pl.DataFrame({"text": texts}).with_row_index("id")
    arguments = ["match", "-", "--claims", DEMO / "claims.csv", "--method", "bm25", "--ray", address]
    done = subprocess.run(
        [sys.executable, "-m", "rumorscope", *arguments], input=posts.write_csv(), capture_output=True, text=True
    )
    assert done.stderr.splitlines()[-1].startswith("Chunks done on the Ray cluster:")
    assert "ray" not in done.stderr
    local = rumorscope.match(posts, claims=CLAIMS, method="bm25")
    assert len(local) >= len(CLAIMS)
    assert pl.read_csv(io.StringIO(done.stdout), schema=local.schema).equals(local)


def test_an_address_where_nothing_answers_is_refused_before_any_work(apart, tmp_path):
    with socket.socket() as deaf, pytest.raises(RumorscopeError, match=r"No Ray cluster answers at 127\.0\.0\.1"):
        deaf.bind(("127.0.0.1", 0))
        rumorscope.analyze(POSTS, claims=CLAIMS, output=tmp_path / "out", ray=f"127.0.0.1:{deaf.getsockname()[1]}")
    assert not (tmp_path / "out").exists()


def test_another_programs_port_is_refused(apart):
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(RumorscopeError, match="another program"):
            rumorscope.stance(PAIRS, ray=f"127.0.0.1:{server.server_port}")


def test_what_ray_prints_stays_out_of_the_table(address, apart, capsys):
    with on_cluster(address):
        print("A worker died")
    printed = capsys.readouterr()
    assert (printed.out, "A worker died" in printed.err) == ("", True)


def test_a_machine_outside_the_cluster_is_told_how_to_join(address, apart, monkeypatch):
    monkeypatch.setattr("ray._private.services.find_node_ids", set)
    with pytest.raises(RumorscopeError, match=f"ray start --address {address}"):
        rumorscope.stance(PAIRS, ray=address)


@pytest.mark.parametrize("wrong", ["", "local", "localhost", "localhost:port", "ray://localhost:10001", "a..b:1"])
def test_a_malformed_address_is_refused(wrong, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: True)
    with pytest.raises(RumorscopeError, match="HOST:PORT"):
        rumorscope.stance(PAIRS, ray=wrong)


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    with pytest.raises(RumorscopeError, match=r'pip install "\.\[ray\]"'):
        rumorscope.stance(PAIRS, ray="auto")
