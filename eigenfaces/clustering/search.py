"""Finding the pictures that show one person, given their name in a model or a photo of them."""

import filecmp
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from eigenfaces.clustering.output import copy_into
from eigenfaces.clustering.piles import pictures_under
from eigenfaces.errors import ImageError, InputError
from eigenfaces.finder.faces import Face, faces_in
from eigenfaces.finder.pose import Box
from eigenfaces.gallery.bystanders import chosen_face, is_portrait, numbered_faces
from eigenfaces.gallery.likeness import Likeness
from eigenfaces.gallery.reading import ILLEGIBLE
from eigenfaces.loader.effort import effort_of
from eigenfaces.loader.folders import Skip
from eigenfaces.loader.images import ImageLike, label_of, read_picture
from eigenfaces.loader.inputs import PathLike
from eigenfaces.matcher.calibration import Calibration
from eigenfaces.matcher.cohort import paired_evidence
from eigenfaces.methods import DEFAULT_METHOD, Method, MethodName
from eigenfaces.model.answers import rounded, stated
from eigenfaces.model.model import Model
from eigenfaces.model.verification import required_faces
from eigenfaces.pca import Floats
from eigenfaces.support.workers import LOCAL, Workers
from eigenfaces.training.settings import Settings

# The share of other people's faces that may pass for the one in a photo. A collection holds
# thousands, so this is stricter than for a single question.
SEARCH_RATE = 0.001


@dataclass(frozen=True)
class Hit:
    """A picture that shows the person, where they are in it, and how sure that is."""

    image: Path
    box: Box
    distance: float
    confidence: float


@dataclass(frozen=True)
class Found:
    """The pictures that show a person, the best first, and the files that could not be searched."""

    hits: list[Hit]
    skipped: list[Skip]
    searched: int

    def copy_to(self, folder: PathLike) -> None:
        """Copy the pictures into a folder. No file is replaced, and none is copied twice."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        by_size = defaultdict(list)
        for file in Path(folder).iterdir():
            by_size[file.lstat().st_size].append(file)
        for hit in self.hits:
            alike = by_size[hit.image.stat().st_size]
            if not any(filecmp.cmp(file, hit.image, shallow=False) for file in alike):
                alike.append(copy_into(Path(folder), hit.image))


def find_name(
    name: str,
    folder: PathLike,
    model: Model,
    workers: Workers = LOCAL,
    *,
    false_match_rate: float | None = None,
    except_in: PathLike | None = None,
) -> Found:
    """Find the pictures under a folder in which a model gives a face this name."""
    name = model.person(name)
    paths, skipped = pictures_under(Path(folder), except_in)
    hits = []
    for answer in model.identify_all(paths, 1, None, workers, false_match_rate=false_match_rate):
        if answer.error:
            skipped.append(Skip(answer.image, answer.error, failed=True))
        elif answer.name == name and answer.box and answer.confidence:
            distance = answer.candidates[0].distance
            hits.append(Hit(Path(answer.image), answer.box, distance, answer.confidence))
    return Found(_best_of_each(hits), skipped, len(paths))


def find_photo(
    picture: ImageLike,
    folder: PathLike,
    workers: Workers = LOCAL,
    *,
    method: MethodName = DEFAULT_METHOD,
    face: int | None = None,
    false_match_rate: float | None = None,
    except_in: PathLike | None = None,
) -> Found:
    """Find the pictures under a folder that show the person in a photo.

    `face` chooses among the photo's faces, from 1.
    """
    rate = SEARCH_RATE if false_match_rate is None else false_match_rate
    recipe = Settings(method, false_match_rate=rate).recipe.without_gallery
    likeness = Likeness(recipe, LOCAL)
    wanted = likeness.rows([_subject(picture, face)])[0]
    paths, skipped = pictures_under(Path(folder), except_in)
    calibration, hits = Calibration(likeness.priors.pair_odds, rate), []
    work = partial(_compare_block, wanted=wanted, method=recipe)
    searched = workers.map("Searching", work, paths, effort=effort_of)
    for path, found in zip(paths, searched, strict=True):
        if isinstance(found, str):
            skipped.append(Skip(str(path), found, failed=True))
        else:
            for box, distance, evidence in found:
                if (margin := float(calibration.margin(evidence))) >= 0:
                    hits.append(Hit(path, box, distance, stated(calibration.confidence(margin))))
    return Found(_best_of_each(hits), skipped, len(paths))


def _subject(picture: ImageLike, number: int | None) -> Face:
    faces, label = required_faces(picture), label_of(picture)
    if number is None and not is_portrait(faces):
        raise InputError(
            f"{label} shows several faces; choose with --face: {numbered_faces(faces)}"
        )
    if not (face := chosen_face(faces, 1 if number is None else number, label)).legible:
        raise ImageError(f"{label}: {ILLEGIBLE}")
    return face


def _compare_block(
    paths: list[Path], wanted: Floats, method: Method
) -> Iterator[list[tuple[Box, float, float]] | str]:
    """Yield each picture's faces with their distance and evidence, or why it cannot be read."""
    pictures = [_legible_faces(path) for path in paths]
    faces = [face for found in pictures if not isinstance(found, str) for face in found]
    rows = Likeness(method, LOCAL).rows(faces)
    distances = map(rounded, np.square(rows - wanted).sum(axis=1).tolist())
    compared = zip(distances, paired_evidence(rows, wanted, method.priors).tolist(), strict=True)
    for found in pictures:
        yield found if isinstance(found, str) else [(face.box, *next(compared)) for face in found]


def _legible_faces(path: Path) -> list[Face] | str:
    try:
        return [face for face in faces_in(read_picture(path)) if face.legible]
    except ImageError as error:
        return str(error)


def _best_of_each(hits: list[Hit]) -> list[Hit]:
    best: dict[Path, Hit] = {}
    for hit in sorted(hits, key=lambda hit: hit.distance):
        best.setdefault(hit.image, hit)
    return list(best.values())
