"""Joining a Ray cluster for the length of a run."""

import logging
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from urllib.parse import urlsplit

from rumorscope.errors import RumorscopeError, log
from rumorscope.extras import require
from rumorscope.models.stages import spreading

SECONDS_TO_ANSWER = 5
# A head speaks gRPC, and so HTTP/2, in which a server answers this greeting with a frame of settings.
GREETING, SETTINGS = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", b"\x04"


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Within this block, the large stages run on the cluster at `address`. With None, all stays here."""
    if address is None:
        yield
        return
    require("ray", "--ray")
    if address != "auto":
        _host_and_port(address)
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    from rumorscope.cluster.driver import RayCluster

    with _quiet(), _connected(address), spreading(cluster := RayCluster()):
        if not cluster.cpus():
            log.warning("The Ray cluster has no CPUs yet. Large stages will wait for some.")
        yield
    if cluster.done:
        log.info("Chunks done on the Ray cluster: %d.", cluster.done)
    else:
        log.info("No stage was worth sending to the Ray cluster, so all ran here.")


@contextmanager
def _connected(address: str) -> Iterator[None]:
    """A connection that the caller made is used, and left open."""
    import ray
    from ray._private.services import canonicalize_bootstrap_address as resolved

    if ray.is_initialized():
        joined = ray.get_runtime_context().gcs_address
        if address not in ("auto", joined) and resolved(address) != joined:
            raise RumorscopeError(f'Ray is already connected to {joined}. Give ray="auto", or call ray.shutdown().')
        yield
        return
    try:
        head = str(resolved(address))
    except ConnectionError as error:
        raise RumorscopeError("No Ray cluster runs on this machine. Run `ray start`, or leave out --ray.") from error
    _check(head)
    # Ray prints its notices of lost workers where our tables go.
    with redirect_stdout(sys.stderr), ExitStack() as leaving:
        leaving.callback(ray.shutdown)
        try:
            ray.init(head, configure_logging=False, log_to_driver=False)
        except (ConnectionError, RuntimeError) as error:
            raise RumorscopeError(f"Could not join the Ray cluster at {head}: {error.__cause__ or error}") from error
        yield


def _check(head: str) -> None:
    """Ray itself would go on trying for minutes."""
    from ray._private.services import find_node_ids

    try:
        with socket.create_connection(_host_and_port(head), SECONDS_TO_ANSWER) as line:
            if os.environ.get("RAY_USE_TLS", "0").lower() not in ("1", "true"):
                line.sendall(GREETING)
                if line.recv(9)[3:4] != SETTINGS:
                    raise ConnectionError("another program does")
    except OSError as error:
        raise RumorscopeError(
            f"No Ray cluster answers at {head} ({error.strerror or error}). "
            "Give the address that `ray start --head` printed, or leave out --ray."
        ) from error
    if not find_node_ids():
        raise RumorscopeError(
            f"This machine is not a node of a Ray cluster. Join first: ray start --address {head} --num-cpus 0"
        )


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address}")
        if parts.netloc == address and parts.hostname and parts.port:
            return parts.hostname.encode("idna").decode(), parts.port
    except ValueError:
        pass
    # Ray Data does not work through a ray:// client.
    raise RumorscopeError(f'--ray takes the head node\'s HOST:PORT, such as 10.0.0.5:6379, or auto; not "{address}".')


@contextmanager
def _quiet() -> Iterator[None]:
    """Ray tells of every plan that it runs. Whatever stops one reaches the user as an error."""
    levels = {logger: logger.level for logger in map(logging.getLogger, ("ray", "ray.data"))}
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
