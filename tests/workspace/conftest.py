import polars as pl
import pytest

from rumorscope.models.network import Network


@pytest.fixture
def computed(monkeypatch):
    """Grows by the number of inputs whenever a network runs."""
    counts, pool = [], Network.pool
    monkeypatch.setattr(Network, "pool", lambda self, inputs: counts.append(len(inputs)) or pool(self, inputs))
    return counts


@pytest.fixture
def posts():
    def table(*rows):
        return pl.DataFrame(rows, dict.fromkeys(("id", "parent_id", "text"), pl.String), orient="row")

    return table
