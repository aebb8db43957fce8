"""3 × 3 convolution of small maps by Winograd's algorithm (Lavin and Gray, 2016), for training.

A row of 6 outputs takes 8 multiplications instead of 18. The result is that of `conv2d` with a
padding of 1, and PyTorch finds its gradient.
"""

from functools import cache

import numpy as np
import torch
from torch import Tensor

# A map is cut into tiles of this many rows and columns.
TILE = (6, 5)
# Where the polynomials are evaluated. These keep float32's rounding small.
POINTS = (0, 1, -1, 2, -2, 0.5, -0.5)


def convolve(maps: Tensor, kernel: Tensor) -> Tensor:
    """Convolve maps (height, width, n, c) with a kernel (c, c, 3, 3)."""
    height, width, count, channels = maps.shape
    (rows_in, rows_kernel, rows_out), (columns_in, columns_kernel, columns_out) = (
        _transforms(length, tile) for length, tile in zip((height, width), TILE, strict=True)
    )
    both = torch.kron(rows_kernel.repeat_interleave(height // TILE[0], 0), columns_kernel)
    kernels = (both @ kernel.permute(2, 3, 1, 0).reshape(9, -1)).view(-1, channels, channels)
    x = (rows_in @ maps.view(height, -1)).view(len(rows_in), width, -1)
    x = torch.bmm(columns_in.expand(len(x), -1, -1), x)
    x = torch.bmm(x.view(len(kernels), -1, channels), kernels)
    x = torch.bmm(
        columns_out.expand(len(rows_in), -1, -1), x.view(len(rows_in), len(columns_in), -1)
    )
    return (rows_out @ x.view(len(rows_in), -1)).view(height, width, count, channels)


@cache
def _transforms(length: int, tile: int) -> tuple[Tensor, Tensor, Tensor]:
    """Return the matrices that transform a line of inputs, a kernel, and the products back.

    The products are ordered by point and then by tile.
    """

    def evaluation(terms: int) -> np.ndarray:  # The last point is infinity.
        return np.vstack([np.vander(POINTS[: tile + 1], terms, increasing=True), np.eye(terms)[-1]])

    tiles, size = length // tile, tile + 2
    inward, outward = np.zeros((size, tiles, length + 2)), np.zeros((length, size, tiles))
    for number, start in enumerate(range(0, length, tile)):
        inward[:, number, start : start + size] = np.linalg.inv(evaluation(size)).T
        outward[start : start + tile, :, number] = evaluation(tile).T
    matrices = inward[..., 1:-1].reshape(-1, length), evaluation(3), outward.reshape(length, -1)
    return tuple(torch.tensor(matrix, dtype=torch.float32).contiguous() for matrix in matrices)
