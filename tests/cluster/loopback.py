"""A Ray cluster of two nodes with a CPU each, which listens on loopback only and contacts nothing else."""

import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from unittest.mock import patch

ENVIRONMENT = {
    # On every system, this makes a node's address 127.0.0.1. Otherwise Ray looks for its route to the internet.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
}


@contextmanager
def two_nodes() -> Iterator[str]:
    """Yields the head's address. Commands that are started within the block can join."""
    assert "ray" not in sys.modules, "Ray reads its settings when it is imported."
    with (
        TemporaryDirectory(prefix="ray") as folder,  # Sockets need a short path.
        patch.dict(os.environ, ENVIRONMENT, RAY_TMPDIR=folder, RAY_AUTH_TOKEN=secrets.token_hex()),
    ):
        from ray._private.node import Node
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        try:
            for node in ("head", "other"):
                # Even with the dashboard and the statistics off, the API server asks cloud providers where it runs.
                with (
                    patch.object(Node, "start_api_server"),
                    patch.dict(os.environ, RUMORSCOPE_CACHE=f"{folder}/{node}"),
                ):
                    cluster.add_node(node_ip_address="127.0.0.1", include_dashboard=False, no_monitor=True)
            yield cluster.address
        finally:
            cluster.shutdown()
