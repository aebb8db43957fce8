"""Fit each method's priors to simulated galleries. It is seeded.

    python scripts/fit_priors.py DATA

DATA holds `fairface-train`, `london` and `pointing` (see datasets/README.md). Run it again after
any change to the finder, a frame, a network or a cohort. It needs what `train_network.py` does.

The priors say how near strangers come. For a network they are fitted to FairFace's held-out faces,
and then made as strict as one studio needs. Distances between pixels differ so much from set to set
that the hardest one's threshold would name almost nobody in the others, so theirs are an average.
"""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
from network import hardships, material

from eigenfaces.finder.faces import CHIP_POSE, CHIP_SIZE, faces_in
from eigenfaces.finder.frame import ALIGNED_POSE, HEAD_FRAME, reframe
from eigenfaces.loader.images import Grey, read_picture
from eigenfaces.matcher.base import squared_distances
from eigenfaces.matcher.calibration import TAIL, Priors, Trials, fit_odds, passed_by
from eigenfaces.matcher.cohort import reach
from eigenfaces.matcher.neighbour import contrast_of
from eigenfaces.methods import METHODS, PRIORS_FILE, Method
from eigenfaces.pca import Array
from eigenfaces.support.workers import LOCAL

# Strangers in one studio, who are often of one age and origin too, come nearer than FairFace's by
# about this much in the logarithm of distance. More names fewer people in a pair or a small
# gallery; a large gallery's own trials outweigh it.
STUDIO = {"robust": 0.39, "deep": 0.24}
# FairFace's many poor photos lengthen its tail. That of a gallery's strangers is about this share
# of it. Less names more people, and more strangers, in a large gallery.
TAIL_SHARE = 0.8
# The sizes of the simulated galleries, of one photo each, and how many of each size are drawn.
PEOPLE, DRAWS = (1, 2, 5, 10, 20, 50), 200
# The false-match rate at which the priors hold exactly.
RATE = 0.01
# Where the fit of a log-odds line starts.
ROUGH_ODDS = (-2.0, 1.5)
# Pointing'04 turns its heads right round. Those within these degrees are like users' photos.
MOST_TILT, MOST_PAN = 30, 45
# FairFace's faces that also get a second photo, by hardships.
DOUBLED = 500


class People(NamedTuple):
    """Stored heads, and the number of each one's person."""

    heads: Grey
    owners: Array


def main(data: Path) -> None:
    """Write the priors into the package."""
    london = _read([sorted(person.iterdir()) for person in sorted((data / "london").iterdir())])
    sittings = (sorted(person.iterdir()) for person in sorted((data / "pointing").iterdir()))
    pointing = _read([list(filter(_nearly_frontal, files)) for files in sittings])
    sets = [_fairface(data / "fairface-train"), london, pointing]
    fitted = {name: _fit(name, sets) for name in json.loads(PRIORS_FILE.read_bytes())}
    PRIORS_FILE.write_text(json.dumps(fitted, indent=2) + "\n")


def _fit(name: str, sets: list[People]) -> dict[str, Any]:
    method, random = METHODS[name], np.random.default_rng(0)
    tables = [_nearness(each.heads, method) for each in sets]
    draws = [list(_draws(*each, random)) for each in zip(tables, sets, strict=True)]
    fits = [_line(each) for each in (draws if method.matches_pixels else draws[:1])]
    level, growth, tail = np.mean(fits, axis=0)
    priors = replace(method.priors, level=level, growth=growth, tail=tail)
    if not method.matches_pixels:
        level += STUDIO[name] + (1 - TAIL_SHARE) * tail * passed_by(RATE)
        priors = replace(priors, level=level, tail=TAIL_SHARE * tail)
    every = [draw for each in draws for draw in each]
    odds = {
        "odds": _odds(every, priors),
        "pair_odds": _odds([d for d in every if d[0] == 1], priors),
    }
    values = odds | {"level": priors.level, "growth": growth, "tail": priors.tail}
    return {key: np.round(value, 4).tolist() for key, value in values.items()}


def _nearness(heads: Grey, method: Method) -> Array:
    """Return the logarithm of reach over distance for every pair of heads."""
    frame, describer = method.frame, method.describer.fit(method.frame, [], LOCAL, None)
    framed = [reframe(head, CHIP_POSE, frame.pose, frame.size) for head in heads]
    rows = np.array(list(LOCAL.map("Describing", lambda b: describer.describe(b).T, framed)), "f4")
    if method.matches_pixels:
        reaches = np.full(len(rows), contrast_of(rows.T))
    else:
        reaches = reach(rows, method.priors)
    distances = squared_distances(rows - rows.mean(axis=0))
    return np.log((reaches + reaches[:, None]) / 2 / (distances + 1e-9))


def _draws(
    table: Array, people: People, random: np.random.Generator
) -> Iterator[tuple[int, Trials]]:
    """Yield galleries' sizes, with the nearness that all the set's other photos have in them."""
    owners = people.owners
    for size, _ in product((size for size in PEOPLE if 2 * size <= owners.max() + 2), range(DRAWS)):
        enrolled = random.choice(owners.max() + 1, size, replace=False)
        gallery = np.array([random.choice(np.flatnonzero(owners == each)) for each in enrolled])
        known = np.isin(owners, enrolled)
        strangers, known[gallery] = ~known, False
        best, right = table[gallery].max(axis=0), enrolled[table[gallery].argmax(axis=0)] == owners
        yield size, Trials(best[strangers], best[known], right[known])


def _line(draws: list[tuple[int, Trials]]) -> tuple[float, float, float]:
    """Return the level, growth and tail of one set's strangers."""
    sizes = sorted({size for size, _ in draws})
    pooled = (np.concatenate([t.strangers for size, t in draws if size == each]) for each in sizes)
    tenth, rare = np.transpose([np.quantile(each, [1 - TAIL, 1 - RATE]) for each in pooled])
    tail = (rare - tenth)[-1] / passed_by(RATE)
    growth, level = np.polyfit(np.log(sizes), rare - tail * passed_by(RATE), 1)
    return level, growth, tail


def _odds(draws: list[tuple[int, Trials]], priors: Priors) -> list[float]:
    parts = [
        (
            *(priors.evidence(np.exp(-each), 1, size) for each in (t.strangers[::20], t.known)),
            t.right,
        )
        for size, t in draws
    ]
    return list(fit_odds(Trials(*map(np.concatenate, zip(*parts, strict=True))), 0, ROUGH_ODDS))


def _fairface(folder: Path) -> People:
    heads, random = material.fairface(folder, material.labels(folder, held_out=True)), Random(0)
    again = (
        hardships.varied(*each, random) for each in zip(*(h[:DOUBLED] for h in heads), strict=True)
    )
    again = [reframe(face.astype(np.uint8), ALIGNED_POSE, CHIP_POSE, CHIP_SIZE) for face in again]
    return People(np.concatenate([heads.pixels, again]), np.r_[: len(heads.pixels), :DOUBLED])


def _nearly_frontal(file: Path) -> bool:
    tilt, pan = map(int, re.findall(r"[+-]\d+", file.stem))
    return abs(tilt) <= MOST_TILT and abs(pan) <= MOST_PAN


def _read(albums: list[list[Path]]) -> People:
    faces = ((i, faces_in(read_picture(file))) for i, album in enumerate(albums) for file in album)
    owners, heads = zip(*((i, HEAD_FRAME.place(f[0])) for i, f in faces if f), strict=True)
    return People(np.array(heads), np.unique(owners, return_inverse=True)[1])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
