"""New people, pieced together from two heads each. They keep the network from learning by heart."""

from random import Random

import cv2
import numpy as np
from scipy.spatial import KDTree

from eigenfaces.finder.faces import CHIP_POSE, CHIP_SIZE
from eigenfaces.loader.images import Grey

from .hardships import clouds
from .material import Heads

# A head is blended with one of this many that are posed most like it. More shows seams.
PARTNERS = 30
# The share of the heads that are sharp enough to be blended.
SHARP = 0.6


def blends(heads: Heads, count: int, seed: int) -> Heads:
    """Return `count` blends. The teacher has to label them afresh."""
    random = Random(seed)
    sharpness = np.array([_sharpness(head) for head in heads.pixels])
    sharp = np.flatnonzero(sharpness > np.quantile(sharpness, 1 - SHARP))
    places = heads.points[sharp].view(float)
    partners = sharp[KDTree(places).query(places, PARTNERS + 1)[1][:, 1:]]
    pixels, points = [], []
    for number in range(count):
        first, second = sharp[number % len(sharp)], random.choice(partners[number % len(sharp)])
        width, (middle, _) = random.gauss(1, 0.04), np.divide(CHIP_SIZE, 2)
        stretch = np.array([[width, 0, middle * (1 - width)], [0, 1, 0]])
        blend = _blend(heads.pixels[first], heads.pixels[second], random)
        pixels.append(cv2.warpAffine(blend, stretch, CHIP_SIZE, None, 2, cv2.BORDER_REFLECT))
        mean = heads.points[[first, second]].mean(axis=0)
        points.append(mean + (width - 1) * (mean.real - CHIP_POSE.origin.real))
    return Heads(np.array(pixels), np.array(points))


def _sharpness(head: Grey) -> float:
    middle = head[40:100, 24:72].astype(np.float32)
    return float(cv2.Laplacian(cv2.blur(middle, (3, 3)), -1).std() / (middle.std() + 10))


def _blend(first: Grey, second: Grey, random: Random) -> Grey:
    """Take bands of each head, in the first one's light. The bands are alike on left and right."""
    first, second = first.astype(np.float32) + 4, second.astype(np.float32) + 4
    second *= cv2.GaussianBlur(first, (0, 0), 9) / cv2.GaussianBlur(second, (0, 0), 9)
    field = clouds(random.randint(4, 7), random)
    field = field + field[:, ::-1]
    share = (0.5 + random.uniform(0.2, 1) * (field - np.median(field[40:100, 24:72]))).clip(0, 1)
    return (first + share * (second - first) - 4).clip(0, 255).astype(np.uint8)
