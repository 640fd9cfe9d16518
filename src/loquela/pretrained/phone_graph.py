"""Whisper's encoder (Radford et al. 2022) as an ONNX graph that takes sound of any length, with no padding to 30 s."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

_HEAD_SIZE = 64
_KEPT_LAYERS = 3
_RUNTIME, _ITS_OWN = "com.microsoft", ("FastGelu", "MultiHeadAttention")


def encoder_graph(weights: Mapping[str, NDArray[np.float32]]) -> bytes:
    """From `bands`, by clip, frame and band, to the last three layers side by side, each standardised."""
    nodes: list[Any] = []
    constants: list[Any] = []

    def named(value: str | NDArray[Any]) -> str:
        if isinstance(value, str):
            return value
        constants.append(numpy_helper.from_array(np.ascontiguousarray(value), f"constant {len(constants)}"))
        return str(constants[-1].name)

    def step(kind: str, *inputs: str | NDArray[Any], **settings: Any) -> str:
        output, domain = f"step {len(nodes)}", _RUNTIME if kind in _ITS_OWN else ""
        nodes.append(helper.make_node(kind, list(map(named, inputs)), [output], domain=domain, **settings))
        return output

    def linear(name: str, rows: str) -> str:
        product = step("MatMul", rows, weights[f"{name}.weight"].T)
        return step("Add", product, weights[f"{name}.bias"]) if f"{name}.bias" in weights else product

    def weighted(kind: str, name: str, rows: str, **settings: Any) -> str:
        return step(kind, rows, weights[f"{name}.weight"], weights[f"{name}.bias"], **settings)

    positions = weights["embed_positions.weight"]
    width, bands, _ = weights["conv1.weight"].shape
    rows = step("Transpose", "bands", perm=[0, 2, 1])
    for stride in (1, 2):
        rows = step("FastGelu", weighted("Conv", f"conv{stride}", rows, pads=[1, 1], strides=[stride]))
    rows = step("Transpose", rows, perm=[0, 2, 1])
    rows = step("Add", rows, step("Slice", positions, np.zeros(1, np.int64), step("Shape", rows, start=1, end=2)))
    layers = []
    for number in range(sum(name.endswith("fc1.bias") for name in weights)):
        layer = f"layers.{number}"
        normed = weighted("LayerNormalization", f"{layer}.self_attn_layer_norm", rows)
        parts = (linear(f"{layer}.self_attn.{part}_proj", normed) for part in "qkv")
        attended = step("MultiHeadAttention", *parts, num_heads=width // _HEAD_SIZE)
        rows = step("Add", rows, linear(f"{layer}.self_attn.out_proj", attended))
        normed = weighted("LayerNormalization", f"{layer}.final_layer_norm", rows)
        rows = step("Add", rows, linear(f"{layer}.fc2", step("FastGelu", linear(f"{layer}.fc1", normed))))
        layers.append(rows)
    kept = (step("LayerNormalization", rows, np.ones(width, np.float32)) for rows in layers[-_KEPT_LAYERS:])
    output = helper.make_tensor_value_info(step("Concat", *kept, axis=2), TensorProto.FLOAT, None)
    given = helper.make_tensor_value_info("bands", TensorProto.FLOAT, [1, "frames", bands])
    graph = helper.make_graph(nodes, "encoder", [given], [output], constants)
    sets = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME, 1)]
    return bytes(helper.make_model(graph, opset_imports=sets, ir_version=9).SerializeToString())
