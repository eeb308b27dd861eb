import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import pytest
from fastapi.testclient import TestClient

from rumorscope.app.access import Access
from rumorscope.app.live import Live
from rumorscope.app.server import application
from rumorscope.workspace import runs
from rumorscope.workspace.database import Workspace


class Client(TestClient):
    """The app without a socket. It recounts only when a test says so."""

    def __init__(self, workspace, access=None):
        self.live = Live(workspace, lambda: runs.recount(workspace))
        super().__init__(application(self.live, access or Access()), base_url="http://localhost")

    def read(self, path, **query):
        return self.get(f"/api/{path}", params=query).raise_for_status().json()

    def write(self, path, verb="POST", **body):
        return self.request(verb, f"/api/{path}", json=body).raise_for_status().json()

    def next(self, queue, reviewer="ana", **more):
        return self.write("queue", queue=queue, reviewer=reviewer, **more)["item"]

    def label(self, item, stance, reviewer="ana", mode="priority", **more):
        about = {"post_id": item["post_id"], "claim_id": item["claim_id"]}
        return self.write("labels", **about, stance=stance, reviewer=reviewer, review_mode=mode, **more)


@pytest.fixture
def folder(demo, demo_folder, tmp_path):
    return shutil.copytree(demo_folder, tmp_path / "results")


@pytest.fixture
def opened():
    @contextmanager
    def client(folder, access=None):
        with Workspace(folder) as workspace, Client(workspace, access) as client:
            yield client

    return client


@pytest.fixture
def app(opened, folder):
    with opened(folder) as client:
        yield client


@pytest.fixture(scope="session")
def intended():
    """Each demo post's stance, as its writer meant it."""
    table = pl.read_csv(Path(__file__).parents[1] / "data/demo_intended.csv")
    return dict(table.select("id", pl.col("stance").replace("unrelated", "comment")).rows())


@pytest.fixture
def serve():
    """Starts the command itself, on a free port of the loopback, and gives its process and address."""
    servers = []

    def start(folder):
        command = [sys.executable, "-m", "rumorscope", "serve", folder, "--port", "0", "--no-browser"]
        servers.append(server := subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        return server, re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]

    yield start
    for server in servers:
        server.terminate()
        server.communicate()
