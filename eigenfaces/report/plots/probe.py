"""Pictures of what a model makes of one probe."""

import math
from pathlib import PurePath

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import Image

from eigenfaces.errors import NoFaceError
from eigenfaces.loader.images import Grey, ImageLike
from eigenfaces.model.answers import Answer
from eigenfaces.model.model import Model
from eigenfaces.model.recogniser import TOP
from eigenfaces.pca import Floats
from eigenfaces.report.plots.canvas import BLUE, ORANGE, Tile, grid, reach, styled
from eigenfaces.report.plots.names import distinct_labels, short
from eigenfaces.support.text import distance_text

# Steps from the mean face to the fullest rebuilding, at most.
STEPS = 9
# Regions are averaged over this many cells across the face: fewer are steadier and vaguer.
REGIONS_ACROSS = 14
# The strongest tint: more hides the face under it.
TINT = 0.7
# A smaller distance is only rounding.
SAME = 1e-3


@styled()
def reconstruction(model: Model, image: ImageLike) -> Figure:
    """Draw a picture's face, μ + Σ α_i u_i at growing k, and the residual at the last k."""
    face, space = _answer(model, image, 1)[1], model.pixel_space
    scores = space.project(face.ravel())
    ks = np.unique(np.geomspace(1, space.k, STEPS).round()).astype(int) if space.k else ()
    tiles = [Tile(face, "the face, x")]
    for k in (0, *ks):
        rebuilt = space.leading(k).reconstruct(scores[:k]).reshape(face.shape)
        residual = face - rebuilt
        error = np.sqrt(np.mean(residual**2))
        tiles.append(Tile(rebuilt, f"{f'k = {k}' if k else 'the mean, μ'}\nerror {error:.1f}"))
    most = max(1, round(reach(residual)))
    tiles.append(Tile(residual, f"the residual\n−{most} to {most}", most))
    key = "The error is the root mean square of the residual, in grey levels."
    return grid("Rebuilding a face as μ + Σ αᵢuᵢ", tiles, 4, key=key)


@styled()
def match(model: Model, image: ImageLike, top: int = TOP) -> Figure:
    """Draw a picture's face beside its nearest people, and each region's part in each distance."""
    answer, face = _answer(model, image, top)
    maps = agreement(model, answer, top)
    names, tiles = distinct_labels(candidate.name for candidate in answer.candidates), []
    for i, (candidate, tinted) in enumerate(zip(answer.candidates, maps, strict=True)):
        caption = f"{i + 1}. {names[candidate.name]}\n{short(PurePath(candidate.photo).name, 20)}"
        tiles += [
            Tile(face, "probe"),
            Tile(model.framed(candidate.name, candidate.photo), caption),
            Tile(tinted, f"distance {distance_text(candidate.distance)}"),
        ]
    title = "Unknown: nobody is near enough"
    if answer.name:
        title = f"Match: {short(answer.name, 24)}, {answer.confidence:.1%} confident"
    key = "Blue regions are like enough for a match, and orange ones are not.\n"
    return grid(title, tiles, 3, zoom=1.3, key=key + _rule(model, answer))


def agreement(model: Model, answer: Answer, top: int = 1) -> list[Grey]:
    """Return an answer's face (h, w, 3), tinted by where it agrees with each nearest person."""
    if answer.framed is None:
        return []
    # A region agrees if its part in the distance is under an even share of what a match allows.
    even = _allowed(model, answer) / answer.framed.size
    parts = (model.explain(answer, candidate.name) for candidate in answer.candidates[:top])
    maps = np.array([_smooth(each) - even for each in parts])
    return [_tinted(answer.framed, m) for m in np.sign(maps) * np.sqrt(abs(maps) / reach(maps))]


def _allowed(model: Model, answer: Answer) -> float:
    """Return the greatest distance that is a match for this face."""
    distance = answer.candidates[0].distance
    if model.counts_residual or distance < SAME:
        return model.threshold - model.counts_residual * (answer.residual or 0)
    return distance * math.exp(answer.margin * model.recogniser.pipeline.matcher.priors.tail)


def _rule(model: Model, answer: Answer) -> str:
    allowed, threshold = _allowed(model, answer), distance_text(model.threshold)
    if not model.counts_residual:
        return f"For this face, a match needs a distance under {distance_text(allowed)}."
    residual = f"the probe's distance from face space, {distance_text(answer.residual or 0)}"
    if allowed <= 0:
        return f"Nobody can match: {residual},\nis itself over the threshold, {threshold}."
    return (
        f"A match needs a distance under {distance_text(allowed)}: "
        f"the threshold, {threshold},\nless {residual}."
    )


def _answer(model: Model, image: ImageLike, top: int) -> tuple[Answer, Grey]:
    answer = model.identify(image, top)
    if answer.framed is None:
        raise NoFaceError(f"{answer.image}: no face found")
    return answer, answer.framed


def _smooth(parts: Floats) -> Floats:
    height, width = parts.shape
    cells = (REGIONS_ACROSS, max(1, REGIONS_ACROSS * height // width))
    coarse = Image.fromarray(parts.astype(np.float32)).resize(cells, Image.Resampling.BILINEAR)
    return np.asarray(coarse.resize((width, height), Image.Resampling.BICUBIC))


def _tinted(face: Grey, regions: Floats) -> Grey:
    """Return the face (h, w, 3), blue where `regions` nears −1 and orange where it nears 1."""
    tint = np.where(regions[..., None] < 0, to_rgb(BLUE), to_rgb(ORANGE)) * 255
    strength = TINT * abs(regions[..., None]).clip(max=1)
    pale = (face[..., None] + 128.0) / 1.5
    return np.asarray(pale * (1 - strength) + tint * strength, np.uint8)
