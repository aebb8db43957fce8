"""Batches of faces under hardships, each with what the teacher said of the clean face."""

from random import Random

import numpy as np
import torch
from torch import Tensor

from eigenfaces.pca import Floats

from .hardships import varied
from .material import Heads, mirrored


def batch(heads: Heads, targets: Floats, size: int, seed: int) -> tuple[Tensor, Tensor]:
    """Return faces (size, 1, 96, 80) and their targets (size, 128)."""
    random = Random(seed)
    chosen, faces = random.choices(range(len(targets)), k=size), []
    for number in chosen:
        head = heads.pixels[number], heads.points[number]
        faces.append(varied(*(mirrored(*head) if random.random() < 0.5 else head), random))
    return torch.from_numpy(np.array(faces, np.float32)[:, None]), torch.from_numpy(targets[chosen])
