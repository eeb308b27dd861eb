"""No test has a GPU: its graph and its batches run on the CPU provider."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

from rumorscope import RumorscopeError
from rumorscope.cores import cores
from rumorscope.models import device, network
from rumorscope.models.encoder import Encoder
from rumorscope.models.stages import spreading
from rumorscope.models.stance import stance_model

CLAIM = "The Oster bridge collapsed last night."
TEXTS = [
    "OMG the Oster bridge collapsed last night",
    "Reports that the Oster bridge collapsed are false.",
    "Is it true that the Oster bridge collapsed?",
    "I had pancakes for breakfast.",
    "I had waffles for breakfast.",
    "网传奥斯特大桥昨晚倒塌，经核实系谣言。",
]


@pytest.fixture
def listed(monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [device.GPU.provider, device.CPU.provider])
    loads = device._gpu_loads
    loads.cache_clear()
    yield
    loads.cache_clear()


def as_on_a_gpu(monkeypatch):
    monkeypatch.setattr(network, "device", lambda: replace(device.GPU, provider=device.CPU.provider))


@pytest.mark.parametrize("name", ["fast", "accurate"])
def test_the_float_graph_reads_as_the_quantised_one_does(name, monkeypatch):
    pairs, quantised = [(CLAIM, text, "post") for text in TEXTS], stance_model(name)
    as_on_a_gpu(monkeypatch)
    floating = stance_model(name)
    ours, theirs = floating.read(pairs).stances, quantised.read(pairs).stances
    assert floating.name != quantised.name
    assert ours.argmax(axis=1).tolist() == theirs.argmax(axis=1).tolist()
    assert 0 < np.abs(ours - theirs).max() < 0.1


def test_the_float_graph_encodes_as_the_quantised_one_does(monkeypatch):
    quantised = Encoder()
    as_on_a_gpu(monkeypatch)
    floating = Encoder()
    assert floating.name != quantised.name
    assert (floating.encode(TEXTS) * quantised.encode(TEXTS)).sum(axis=1).min() > 0.99


@pytest.mark.filterwarnings("ignore:Specified provider")
@pytest.mark.parametrize("raises", [False, True])
def test_a_provider_that_cannot_start_leaves_the_work_to_the_processor(listed, raises, monkeypatch, caplog, capsys):
    def broken(*_, **__):
        print("EP Error")
        raise RuntimeError("libcudnn.so.9: cannot open shared object file")

    if raises:
        monkeypatch.setattr(onnxruntime, "InferenceSession", broken)
    assert [device.device(), device.device()] == [device.CPU] * 2
    assert caplog.text.count("cannot start") == 1
    assert capsys.readouterr().out == ""


def test_a_provider_that_starts_is_used_unless_it_is_hidden_or_a_cluster_works(listed, monkeypatch):
    monkeypatch.setattr(device, "GPU", replace(device.GPU, provider=device.CPU.provider))
    assert device.device() == device.GPU
    with spreading(object()):
        assert device.device() == device.CPU
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    assert device.device() == device.CPU


def test_all_cores_are_those_that_the_process_may_use(monkeypatch):
    monkeypatch.delenv("RUMORSCOPE_THREADS", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {2, 3, 9}, raising=False)
    assert cores() == 3
    monkeypatch.setenv("RUMORSCOPE_THREADS", "2")
    assert cores() == 2
    monkeypatch.setenv("RUMORSCOPE_THREADS", "0")
    with pytest.raises(RumorscopeError, match="RUMORSCOPE_THREADS"):
        cores()


def test_the_runtimes_telemetry_is_off_before_it_is_imported():
    code = (
        "import os, sys, rumorscope; assert 'onnxruntime' not in sys.modules;"
        "import rumorscope; print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    )
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).split() == ["1", "False"]
