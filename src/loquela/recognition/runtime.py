"""Running a pretrained network that is an ONNX graph."""

from functools import cache
from pathlib import Path
from typing import Any


@cache
def session_of(graph: Path) -> Any:
    """On one thread: the cores are shared out between recordings."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
