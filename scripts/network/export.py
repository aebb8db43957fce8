"""Saving the student for ONNX Runtime, in 8 bits, which halves its time."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import onnx
import torch
from finder.export import quantise
from torch import Tensor, nn

from .student import Student

# Batches from which the range of each layer's 8 bits is set.
EXAMPLES = 4


def save(network: Student, path: Path, batches: Sequence[Tensor]) -> None:
    """Write a network. `batches` of faces give the statistics that training does not keep."""
    network.eval()
    for module in network.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.track_running_stats, module.momentum = True, None
            module.train().reset_running_stats()
    with torch.no_grad():
        for faces in batches:
            network(faces)
    with tempfile.TemporaryDirectory() as scratch:
        torch.onnx.export(
            network.eval(),
            (batches[0][:1],),
            floats := f"{scratch}/floats.onnx",
            input_names=["grey"],
            output_names=["embedding"],
            opset_version=17,
            dynamo=False,
        )
        nodes = onnx.load(floats).graph.node
        # Everything up to the first convolution's ReLU stays in floats, which is no slower.
        exact = nodes[: [node.op_type for node in nodes].index("Relu") + 1]
        examples = torch.cat(list(batches[:EXAMPLES]))[:, 0].numpy()
        quantise(floats, path, examples, ["Conv", "Relu", "Add", "Gemm"], [n.name for n in exact])
