"""What the networks run on: a GPU where ONNX Runtime can use one, and otherwise the processor's cores."""

import io
import os
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache

import onnxruntime

from rumorscope.errors import log
from rumorscope.models.stages import is_spreading
from rumorscope.progress import CHUNK


@dataclass(frozen=True)
class Device:
    provider: str
    quantized: bool
    batch_tokens: int
    chunk: int
    """How many inputs are sorted into batches at a time. A batch holds one length, so large ones need many."""
    threads: int | None = None
    """How many batches run at once, if not one per core."""

    def session(self, graph: str | bytes) -> onnxruntime.InferenceSession:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # A batch per core beats all cores on one batch.
        session = onnxruntime.InferenceSession(graph, options, providers=[self.provider])
        session.disable_fallback()
        return session


CPU = Device("CPUExecutionProvider", quantized=True, batch_tokens=384, chunk=CHUNK)
# CUDA has no kernels for the quantised graph. One batch's word vectors are looked up while the other runs.
GPU = Device("CUDAExecutionProvider", quantized=False, batch_tokens=8192, chunk=16 * CHUNK, threads=2)


def device() -> Device:
    """A cluster's workers use no GPU, and one run does not mix two kinds of result."""
    hidden = is_spreading() or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    return GPU if not hidden and GPU.provider in onnxruntime.get_available_providers() and _gpu_loads() else CPU


@cache
def _gpu_loads() -> bool:
    """The GPU build lists its provider even where there is no card, no driver or no CUDA library."""
    from rumorscope.models.graph import smallest

    try:
        with redirect_stdout(io.StringIO()):  # The runtime prints its troubles where our tables go.
            onnxruntime.preload_dlls()
            loads = GPU.provider in GPU.session(smallest()).get_providers()
    except Exception:  # The runtime's errors have no base of their own.
        loads = False
    if not loads:
        log.warning(
            "ONNX Runtime's GPU provider is installed but cannot start, so the networks run on the processor. "
            "Check the driver, CUDA and cuDNN, or set CUDA_VISIBLE_DEVICES=-1 not to try."
        )
    return loads
