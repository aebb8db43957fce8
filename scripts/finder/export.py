"""Saving a network for ONNX Runtime, with its inner layers in 8 bits, which halves its time."""

import copy
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import nn

from eigenfaces.finder.refinement import PATCH

from .labels import Grey
from .networks import Block

# The last layers stay in floats, like the first: their precision is the landmarks'.
EXACT = ("head", "votes")


class _Examples(quantization.CalibrationDataReader):
    """Pictures that show the range of each layer's values."""

    def __init__(self, pictures: Iterable[Grey]) -> None:
        self.feeds = ({"grey": picture[None, None].astype(np.float32)} for picture in pictures)

    def get_next(self) -> dict | None:
        return next(self.feeds, None)


def save(
    network: nn.Module, path: Path, free_axes: dict[int, str], examples: Iterable[Grey]
) -> None:
    """Write a network whose input, "grey", may have any length along `free_axes`."""
    with tempfile.TemporaryDirectory() as scratch:
        torch.onnx.export(
            _plain(copy.deepcopy(network)).eval(),
            (torch.ones(1, 1, PATCH, PATCH),),
            floats := f"{scratch}/floats.onnx",
            input_names=["grey"],
            output_names=["answers"],
            dynamic_axes={
                "grey": free_axes,
                "answers": {a: f"{n} out" for a, n in free_axes.items()},
            },
            opset_version=17,
            dynamo=False,
        )
        first, *rest = (
            node.name for node in onnx.load(floats).graph.node if node.op_type == "Conv"
        )
        exact = [first, *(name for name in rest if any(e in name for e in EXACT))]
        quantise(floats, path, examples, ["Conv", "Relu"], exact)


def quantise(
    floats: str, path: Path, examples: Iterable[Grey], operators: list[str], exact: list[str]
) -> None:
    """Write a copy of a network with some operators in 8 bits, but for the `exact` nodes."""
    quantization.quantize_static(
        floats,
        path,
        _Examples(examples),
        op_types_to_quantize=operators,
        nodes_to_exclude=exact,
        per_channel=True,
        # Weights of 7 bits cannot overflow on processors that lack the VNNI instructions.
        reduce_range=True,
        activation_type=quantization.QuantType.QUInt8,
    )


def _plain(module: nn.Module) -> nn.Module:
    """Replace each block by an ordinary convolution that has its normalisation folded in."""
    if isinstance(module, Block):
        outputs, side, _, inputs = module.shape
        layer = nn.Conv2d(inputs, outputs, side, module.stride, module.padding, bias=False)
        layer.weight.data = module.kernel.detach().contiguous()
        return nn.Sequential(
            nn.utils.fuse_conv_bn_eval(layer.eval(), module.norm.eval()), nn.ReLU()
        )
    for name, child in module.named_children():
        setattr(module, name, _plain(child))
    return module
