"""Running a pretrained network that is an ONNX graph."""

from functools import cache
from pathlib import Path
from typing import Any


@cache
def session_of(graph: Path, threads: int = 1) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
