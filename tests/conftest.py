"""Every post, claim and person in the tests is invented."""

import os

import pytest

import rumorscope


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["RUMORSCOPE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("demo")


@pytest.fixture(scope="session")
def demo(_own_cache, demo_folder):
    return rumorscope.demo(demo_folder)
