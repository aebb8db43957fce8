"""Whole jobs, from pictures to a model or its file."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Unpack

from eigenfaces.errors import InputError, ModelError
from eigenfaces.gallery import edits
from eigenfaces.gallery.additions import Additions, read_additions
from eigenfaces.gallery.entries import Enrolled, Gallery
from eigenfaces.gallery.likeness import Likeness
from eigenfaces.gallery.listing import Faces, list_faces
from eigenfaces.gallery.losses import Losses
from eigenfaces.gallery.reconcile import Reconciled, reconcile
from eigenfaces.loader.folders import Skip
from eigenfaces.loader.inputs import Images, PathLike
from eigenfaces.loader.layouts import PersonLevel
from eigenfaces.methods import DEFAULT_METHOD, MethodName
from eigenfaces.model.answers import Answer
from eigenfaces.model.contents import Contents, Stored, delete_model, is_absent, read_model
from eigenfaces.model.model import Model, load
from eigenfaces.support.files import locked
from eigenfaces.support.text import some
from eigenfaces.support.workers import LOCAL, Workers
from eigenfaces.training.settings import Options, Settings, choose_settings


class Trained(NamedTuple):
    """A new model, and how it came about.

    Attributes:
        reading: what the folder held, and how the edits changed that.
        losses: the faces and people that the file held before, and no longer does.
        previous: the settings and gallery that the file held before, if it held a model.
    """

    model: Model
    reading: Reconciled
    losses: Losses
    previous: Stored | None

    @property
    def skipped(self) -> list[Skip]:
        """The files that gave no face."""
        return self.reading.skipped


class Added(NamedTuple):
    """A model after `add` (None if there is still none), and what became of each picture.

    `resembling` holds the answers for new faces that already matched someone else.
    """

    model: Model | None
    additions: Additions
    resembling: list[Answer]


def train(
    faces: Faces,
    names: Iterable[object] | None = None,
    *,
    settings: Settings | None = None,
    labels: PathLike | None = None,
    person_level: PersonLevel | None = None,
    workers: Workers = LOCAL,
    **options: Unpack[Options],
) -> Model:
    """Learn from a folder, or from pictures (paths, Pillow images, arrays) and their `names`.

    Pictures that are unreadable or show no face are left out, with a warning that names them.
    """
    settings = choose_settings(settings, options)
    settings.recipe.describer.require()
    listing = list_faces(faces, names, labels, person_level)
    likeness = Likeness(settings.recipe, workers)
    reading = reconcile(Gallery(), listing, settings.recipe, workers, likeness)
    _require_faces(reading)
    model = Model.fit(reading.gallery, settings, workers, likeness.describer)
    if left_out := [skip for skip in reading.skipped if not skip.is_clutter]:
        warnings.warn(f"skipped {_causes(left_out)}", stacklevel=2)
    return model


def train_file(
    path: PathLike,
    folder: Faces | None = None,
    settings: Settings | None = None,
    force: bool = False,
    workers: Workers = LOCAL,
    *,
    names: Iterable[object] | None = None,
    labels: PathLike | None = None,
    person_level: PersonLevel | None = None,
    fresh: bool = False,
    **options: Unpack[Options],
) -> Trained:
    """Train as `train` does, apply the edits that the file records, and write it.

    What is not given is as it was last time. With no folder, the stored faces are fitted again.
    `fresh` forgets the edits and settings. Without `force`, it stops if the file is not a model, or
    if people would be lost as if by accident.
    """
    if folder is None and (fresh or any(x is not None for x in (names, labels, person_level))):
        raise InputError("give the folder too: without one, only the settings can change")
    with locked(path):
        old = read_model(Path(path)) if folder is None else _previous(Path(path), force)
        kept = Stored(Settings(), Gallery()) if old is None or fresh else old
        settings = choose_settings(settings, options, kept.settings)
        if old is None or old.settings.method != settings.method:
            settings.recipe.describer.require()
        earlier = old.recogniser.pipeline.describer if isinstance(old, Contents) else None
        likeness = Likeness(settings.recipe, workers, earlier)
        reading = Reconciled(kept.gallery, [], 0, {}, [], {})
        if folder is not None:
            listing = list_faces(folder, names, labels, person_level, kept.gallery.origin)
            reading = reconcile(kept.gallery, listing, settings.recipe, workers, likeness)
        _require_faces(reading)
        losses = Losses.between((old or kept).gallery, reading)
        if not (force or fresh) and (accident := losses.accident(kept.gallery, reading)):
            raise ModelError(f"{path} was left alone: {accident}. If that is meant, give --force")
        model = Model.fit(reading.gallery, settings, workers, likeness.describer)
        model.save(path, overwrite_any=force)
    return Trained(model, reading, losses, old)


def add_to_file(
    path: PathLike,
    name: str,
    images: Images,
    workers: Workers = LOCAL,
    *,
    face: int | None = None,
) -> Added:
    """Add photos or videos of a person to a model file, which is made if there is none."""
    from eigenfaces.tracking.enrolment import with_stills

    images = with_stills(images, face)  # Before the lock: a camera takes seconds.
    with locked(path):
        old = None if is_absent(Path(path)) else load(path)
        found = find_additions(old, name, images, workers, face=face)
        if not found.faces:
            return Added(old, found, [])
        new = [(enrolled.photo, enrolled.face) for enrolled in found.faces]
        answers = old.identify_faces(new, workers=workers) if old else []
        model = with_faces(old, found.faces, workers)
        model.save(path)
    return Added(model, found, [a for a in answers if a.name not in (None, found.faces[0].name)])


def find_additions(
    model: Model | None,
    name: str,
    images: Images,
    workers: Workers = LOCAL,
    *,
    face: int | None = None,
    method: MethodName = DEFAULT_METHOD,
) -> Additions:
    """Return what adding pictures would take from each. `method` serves if there is no model."""
    if model:
        return model.additions(name, images, face, workers)
    recipe = Settings(method).recipe
    return read_additions(name, images, face, Gallery(), recipe, workers, Likeness(recipe, workers))


def with_faces(
    model: Model | None,
    faces: Sequence[Enrolled],
    workers: Workers = LOCAL,
    *,
    method: MethodName = DEFAULT_METHOD,
) -> Model:
    """Return the model with more faces or, if there is none, a new one of `method`."""
    if model:
        return model.refitted(edits.add(model.gallery, faces), workers)
    return Model.fit(edits.add(Gallery(), faces), Settings(method), workers)


def remove_from_file(path: PathLike, name: str, photo: str | None = None) -> Model | None:
    """Forget a person or one photo. With the last face goes the file, and None is returned."""
    with locked(path):
        old = load(path)
        if kept := old.without(name, photo):
            model = old.refitted(kept)
            model.save(path)
            return model
        delete_model(Path(path))
        return None


def change_file(path: PathLike, change: Callable[[Model], Model]) -> Model:
    """Load, change and save a model file under its lock, so that no other change is lost."""
    with locked(path):
        model = change(load(path))
        if not isinstance(model, Model):
            raise InputError("the change must return the new model: none is changed in place")
        model.save(path)
    return model


def _previous(path: Path, force: bool) -> Stored | None:
    if is_absent(path):
        return None
    try:
        return read_model(path)
    except ModelError as error:
        if force:
            return None
        raise ModelError(f"{error}; it was left alone (--force overwrites it)") from error


def _require_faces(reading: Reconciled) -> None:
    if not reading.gallery:
        removed = [Skip(label, "removed earlier") for label in reading.kept_out]
        raise InputError(f"no faces to learn from: {_causes([*reading.skipped, *removed])}")


def _causes(skipped: Sequence[Skip]) -> str:
    return some([f"{skip.label} ({skip.reason})" for skip in skipped])
