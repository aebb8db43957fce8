"""What the network learns from: FairFace's heads, blends of them, and the teacher's embeddings."""

import csv
import io
import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from eigenfaces.describers.deep import Deep
from eigenfaces.finder.faces import CHIP_POSE, CHIP_SIZE
from eigenfaces.finder.landmarks import MIRROR, Points
from eigenfaces.finder.pose import warp
from eigenfaces.finder.pyramid import Pyramid
from eigenfaces.finder.search import fit_crop
from eigenfaces.loader.images import Grey
from eigenfaces.pca import Floats, unit
from eigenfaces.support.workers import Workers

# One face in this many is kept out of the network and the cohorts, to fit the priors.
HELD_OUT_EVERY = 20


class Heads(NamedTuple):
    """Heads (n, 120, 96) at `CHIP_POSE`, and their landmarks (n, 22) in its pixels."""

    pixels: Grey
    points: Points


def labels(folder: Path, held_out: bool) -> list[dict[str, str]]:
    """Return FairFace's own labels of the faces that are learned from, or else of the rest."""
    with (folder / "labels.csv").open(newline="") as file:
        rows = enumerate(csv.DictReader(file))
        return [row for i, row in rows if (i % HELD_OUT_EVERY == 0) == held_out]


def fairface(folder: Path, rows: list[dict[str, str]]) -> Heads:
    """Align some of the faces in a folder's zip files."""
    files = {}
    for part in folder.glob("*.zip"):
        with zipfile.ZipFile(part) as archive:
            files |= {name: archive.read(name) for name in archive.namelist()}
    aligned = Workers().map("Aligning", _aligned, [files[row["image"]] for row in rows])
    return Heads(*map(np.array, zip(*aligned, strict=True)))


def mirrored(pixels: Grey, points: Points) -> tuple[Grey, Points]:
    """Return a head and its landmarks in a mirror."""
    return np.ascontiguousarray(pixels[:, ::-1]), CHIP_SIZE[0] - points[MIRROR].conj()


def taught(heads: Grey, mirror: bool) -> NDArray[np.float16]:
    """Return the teacher's embeddings (n, 128). With the `mirror` image's, they hold less noise."""

    def work(block: list[Grey]) -> Floats:
        return unit(sum(Deep.embed(np.array(block)[..., ::step]) for step in (1, -1)[: 1 + mirror]))

    return np.array(list(Workers().map("Labelling", work, list(heads))), np.float16)


def _aligned(files: list[bytes]) -> list[tuple[Grey, Points]]:
    heads = []
    for file in files:
        image = Image.open(io.BytesIO(file)).convert("L")
        found = fit_crop(Pyramid(image))
        points = (found.points - found.head_pose.origin) / found.head_pose.axis
        head = warp(image, found.head_pose, CHIP_POSE, CHIP_SIZE)
        heads.append((head, CHIP_POSE.origin + CHIP_POSE.axis * points))
    return heads
