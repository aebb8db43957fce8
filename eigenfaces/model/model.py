"""A trained model, and everything that can be asked of one."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence, Sized
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from eigenfaces.describers.base import Describer
from eigenfaces.errors import ImageError, InputError
from eigenfaces.finder.faces import Face, faces_in
from eigenfaces.finder.frame import Frame
from eigenfaces.gallery import edits
from eigenfaces.gallery.entries import Enrolled, Gallery
from eigenfaces.gallery.likeness import Likeness
from eigenfaces.loader.effort import effort_of
from eigenfaces.loader.images import Grey, ImageLike, label_of, read_picture
from eigenfaces.loader.inputs import Images, labelled
from eigenfaces.matcher.base import Matcher
from eigenfaces.model.answers import Answer, DoubtfulLabel, Verdict
from eigenfaces.model.contents import Contents, read_model, write_model
from eigenfaces.model.recogniser import TOP, Question, Recogniser
from eigenfaces.model.verification import Comparison, FacePair, compare_pairs, required_faces
from eigenfaces.pca import Array, FaceSpace, Floats
from eigenfaces.support.names import canonical, loosely
from eigenfaces.support.workers import LOCAL, Workers, check_workers
from eigenfaces.training.columns import shuffled_order
from eigenfaces.training.fitting import LabelledFaces, Pipeline, fit, relabel
from eigenfaces.training.settings import Settings

if TYPE_CHECKING:
    from eigenfaces.gallery.additions import Additions
    from eigenfaces.tracking.events import Event
    from eigenfaces.tracking.watching import Frames

# Probes ranked in one product: more reads the basis fewer times, fewer answers sooner.
PROBE_BLOCK = 32


@dataclass(frozen=True, eq=False, repr=False)
class Model(Contents):
    """A gallery of faces and the face space learned from it. Changing one gives a new model."""

    @classmethod
    def fit(
        cls,
        gallery: Gallery,
        settings: Settings,
        workers: Workers = LOCAL,
        earlier: Describer | None = None,
    ) -> Self:
        """Fit to faces that are already found. `eigenfaces.train` starts from pictures."""
        if not gallery:
            raise InputError("a model needs at least one face")
        with workers.limited():
            pipeline, pixel_space = fit(_labelled_faces(gallery), settings, workers, earlier)
        return cls(settings, gallery, _recogniser(pipeline, gallery, settings), pixel_space)

    def save(self, path: str | os.PathLike[str], overwrite_any: bool = False) -> None:
        """Write the model atomically, readable by its owner alone.

        An existing file that is not a model is only replaced with `overwrite_any`.
        """
        write_model(self, Path(path), overwrite_any)

    def __repr__(self) -> str:
        people, photos = len(self.people), len(self.recogniser.photos)
        return f"<Model {self.settings.method}: {people} people, {photos} photos, k={self.space.k}>"

    @property
    def space(self) -> FaceSpace:
        """The space that faces are matched in. For columns of pixels it is `pixel_space`."""
        return self._matcher.space

    @property
    def frame(self) -> Frame:
        """How faces are sized and aligned before they are compared."""
        return self.recogniser.pipeline.frame

    @property
    def describer(self) -> Describer:
        """What turns framed faces into columns."""
        return self.recogniser.pipeline.describer

    @property
    def _matcher(self) -> Matcher:
        return self.recogniser.pipeline.matcher

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of a framed face, and so of an eigenface."""
        return self.frame.size

    @property
    def people(self) -> dict[str, int]:
        """Each person's number of photos."""
        return dict(zip(self.recogniser.people, self._matcher.counts.tolist(), strict=True))

    @property
    def albums(self) -> dict[str, list[str]]:
        """Each person's photos, by label."""
        labels = iter(self.recogniser.photos)
        return {name: list(islice(labels, count)) for name, count in self.people.items()}

    @property
    def threshold(self) -> float:
        """The greatest distance that is a match for a typical face; see also `counts_residual`."""
        return self._matcher.usual_distance(self.recogniser.pipeline.calibration.least_evidence)

    @property
    def expected_named(self) -> float | None:
        """The share of held-out gallery photos that got their name; None if too few were tried."""
        return self.recogniser.pipeline.calibration.named

    @property
    def doubtful(self) -> list[DoubtfulLabel]:
        """The photos that look unlike the rest of their person's, or like someone else's."""
        people = self.recogniser.people
        return [
            DoubtfulLabel(
                people[int(self._matcher.owners_of(stray.photo))],
                self.recogniser.photos[stray.photo],
                None if stray.resembles is None else people[stray.resembles],
                stray.discounted,
            )
            for stray in self._matcher.strays()
        ]

    @property
    def counts_residual(self) -> bool:
        """Whether `threshold` applies to the distance plus the distance from face space."""
        return self._matcher.COUNTS_RESIDUAL

    def faces_in(self, image: ImageLike) -> list[Face]:
        """Return a picture's faces as this model finds them, the main one first."""
        return faces_in(read_picture(image), self.frame.crop_size, self.recogniser.trusts_crops)

    def columns(self, framed: Sequence[Grey]) -> Array:
        """Return framed faces as columns of `space`, shape (m, n)."""
        return self.describer.describe(framed)

    def leading(self, k: int) -> Self:
        """Return the model as if only `k` components had been kept, but for its threshold."""
        pipeline = replace(self.recogniser.pipeline, matcher=self._matcher.leading(k))
        return replace(self, recogniser=replace(self.recogniser, pipeline=pipeline))

    def knowing(self, other: Describer) -> Self:
        """Return the model with another describer's slow work at hand. No answer changes."""
        pipeline = replace(self.recogniser.pipeline, describer=self.describer.knowing(other))
        return replace(self, recogniser=replace(self.recogniser, pipeline=pipeline))

    def nearest_people(self, columns: Array) -> list[str]:
        """Return who comes first for each column."""
        return [self.recogniser.people[r.people[0]] for r in self._matcher.rank(columns, 1)]

    def distances(self, framed: Sequence[Grey]) -> Floats:
        """Return the distances between all pairs of framed faces, shape (n, n)."""
        return self._matcher.compare(self.columns(framed))[0]

    def framed(self, name: str, photo: str) -> Grey:
        """Return a gallery photo's face as the model sees it, shape (h, w)."""
        return self.frame.place(self._entry(name, photo, files=False).face)

    def identify(
        self,
        image: ImageLike,
        top: int = TOP,
        threshold: float | None = None,
        *,
        false_match_rate: float | None = None,
        min_face: int | None = None,
    ) -> Answer:
        """Return the answer for a picture's main face. Raises `ImageError` if it is unreadable."""
        question = Question(top, threshold, false_match_rate, min_face)
        answer = self.recogniser.answer_pictures([(label_of(image), image)], question)[0]
        if answer.status == "error":
            raise ImageError(f"{answer.image}: {answer.error}")
        return answer

    def identify_all(
        self,
        images: Images,
        top: int = TOP,
        threshold: float | None = None,
        workers: Workers = LOCAL,
        *,
        false_match_rate: float | None = None,
        min_face: int | None = None,
    ) -> Iterator[Answer]:
        """Yield an answer for every face in pictures and folders, each picture's main face first.

        A picture with no face, or that cannot be read, gets one answer that says so. An iterator
        that keeps its caller waiting gets each picture's answers before it is asked for the next.
        """
        question = Question(top, threshold, false_match_rate, min_face)
        check_workers(workers)
        self.describer.require()
        work = partial(Recogniser.answer_pictures, self.recogniser, question=question)
        may_wait = not isinstance(images, Sized | os.PathLike)
        return workers.map(
            "Identifying", work, labelled(images), PROBE_BLOCK, may_wait, lambda x: effort_of(x[1])
        )

    def watch(
        self,
        frames: "Frames",
        fps: float | None = 30,
        *,
        false_match_rate: float | None = None,
        min_face: int | None = None,
    ) -> Iterator["Event"]:
        """Yield each arrival and departure as it is settled.

        Args:
            frames: pictures, or (seconds, picture) pairs; or a video's path, a camera's number or a
                stream's address, which need the `video` extra.
            fps: the rate of pictures that come without their seconds. With None they are live, and
                are timed by the clock as they come.
        """
        from eigenfaces.tracking.tracker import Tracker
        from eigenfaces.tracking.watching import watch

        tracker = Tracker(self, false_match_rate=false_match_rate, min_face=min_face)
        return watch(tracker, frames, fps)

    def identify_faces(
        self, faces: Sequence[tuple[str, Face]], top: int = TOP, workers: Workers = LOCAL
    ) -> list[Answer]:
        """Answer labelled faces that are already found."""
        work = partial(Recogniser.answer_faces, self.recogniser, question=Question(top))
        return list(workers.map("Identifying", work, list(faces), PROBE_BLOCK))

    def verify(
        self, first: ImageLike, second: ImageLike, false_match_rate: float | None = None
    ) -> Verdict:
        """Say whether two pictures show one person, who need not be enrolled."""
        frame = self.frame
        faces = (
            required_faces(each, frame.crop_size, frame.pose is None) for each in (first, second)
        )
        return self.compare_faces([(next(faces), next(faces))], false_match_rate)[0].verdict

    def compare_faces(
        self, pairs: Sequence[FacePair], false_match_rate: float | None = None
    ) -> list[Comparison]:
        """Do as `verify` does, for pairs of pictures whose faces are already found."""
        return compare_pairs(self.recogniser.pipeline.at(false_match_rate), pairs)

    def probabilities(self, answer: Answer) -> list[float]:
        """Return each candidate's probability, if the face is known to be one of theirs."""
        return self.recogniser.probabilities(answer)

    def explain(self, answer: Answer, name: str | None = None) -> Floats:
        """Return each pixel's part in an answer's distance from a person (the nearest, by default).

        The parts have shape (h, w) and sum to the distance: low agrees, high differs.
        """
        if not isinstance(answer, Answer):
            raise InputError("explain takes the Answer that identify returned")
        if answer.framed is None:
            raise InputError(f"{answer.image}: {answer.error or 'no face found'}")
        if answer.framed.shape != self.size[::-1]:
            raise InputError(f"{answer.image} was answered by a model with another frame")
        person = self.recogniser.people.index(
            self.person(answer.candidates[0].name if name is None else name)
        )
        column = self.columns([answer.framed])[:, 0]
        regions = self.describer.explain(
            answer.framed, *self._matcher.contributions(column, person)
        )
        return np.asarray(regions, np.float32)

    def add(self, name: str, images: Images, face: int | None = None) -> Self:
        """Return the model with more photos of a new or known person.

        `face` chooses among a single picture's faces, from 1, in the order of `identify_all`.
        Raises `ImageError` if a picture shows no usable face, or one that is somebody else's.
        Photos that the person already has are ignored. A video gives a few frames of its one
        person, or raises `VideoError`.
        """
        from eigenfaces.tracking.enrolment import with_stills

        found = self.additions(name, with_stills(images, face), face)
        if found.skipped:
            raise ImageError(f"{found.skipped[0].label}: {found.skipped[0].reason}")
        return self.refitted(edits.add(self.gallery, found.faces)) if found.faces else self

    def additions(
        self, name: str, images: Images, face: int | None = None, workers: Workers = LOCAL
    ) -> "Additions":
        """Return what `add` would take from each picture."""
        from eigenfaces.gallery.additions import read_additions

        def nearest(new: Face) -> Enrolled:
            first = self.identify_faces([("", new)], 1)[0].candidates[0]
            return self._entry(first.name, first.photo)

        method = self.settings.recipe
        likeness = Likeness(method, workers, self.describer)
        return read_additions(name, images, face, self.gallery, method, workers, likeness, nearest)

    def remove(self, name: str, photo: str | None = None) -> Self:
        """Return the model fitted afresh without a person, or without one of their photos."""
        return self.refitted(self.without(name, photo))

    def without(self, name: str, photo: str | None = None) -> Gallery:
        """Return the gallery less a person, or less one of their photos."""
        digest = None if photo is None else self._entry(name, photo).digest
        return edits.remove(self.gallery, self.person(name), digest)

    def rename(self, old: str, new: str, merge: bool = False) -> Self:
        """Return the model with a person under another name. `merge` allows one that is taken."""
        old, new = self.person(old), canonical(new)
        gallery = edits.rename(self.gallery, old, new, merge)
        numbers = {new if n == old else n: i for i, n in enumerate(self.recogniser.people)}
        if len(numbers) < len(self.people):
            return self.refitted(gallery)
        # No fit depends on the names, but people are kept in their order.
        matcher = self._matcher.reordered(np.array([numbers[name] for name in gallery.people]))
        pipeline = replace(self.recogniser.pipeline, matcher=matcher)
        return self._with(gallery, pipeline)

    def move(self, name: str, photo: str, to: str) -> Self:
        """Return the model with one of a person's photos given to another, who may be new."""
        return self.refitted(edits.move(self.gallery, self._entry(name, photo), canonical(to)))

    def confirm(self, name: str, photo: str) -> Self:
        """Return the model with a photo no longer `doubtful`, so that it counts in full."""
        return self.refitted(edits.confirm(self.gallery, self._entry(name, photo)))

    def refitted(self, gallery: Gallery, workers: Workers = LOCAL) -> Self:
        """Return a model of another gallery with the same settings."""
        places = {enrolled.face: i for i, enrolled in enumerate(self.gallery)}
        faces = {enrolled.face for enrolled in gallery}
        if faces != places.keys() or len(gallery) != len(self.gallery):
            return self.fit(gallery, self.settings, workers, self.describer)
        scores = self._matcher.gallery_scores()[[places[enrolled.face] for enrolled in gallery]]
        with workers.limited():
            old = self.recogniser.pipeline
            pipeline = relabel(old, _labelled_faces(gallery), scores, self.settings, workers)
        return self._with(gallery, pipeline)

    def _with(self, gallery: Gallery, pipeline: Pipeline) -> Self:
        recogniser = _recogniser(pipeline, gallery, self.settings)
        return replace(self, records=gallery, recogniser=recogniser)

    def person(self, name: str) -> str:
        """Return a name as the model spells it. Raises `InputError` if nobody has it."""
        name, people = canonical(name), self.recogniser.people
        if name not in people:
            alike = [f"; did you mean {p!r}?" for p in people if loosely(p) == loosely(name)]
            raise InputError(f"nobody in the model is called {name!r}{''.join(alike[:1])}")
        return name

    def label(self, name: str, photo: str) -> str:
        """Return the whole label of a person's photo, given that or its end. No file is opened."""
        return self._entry(name, photo, files=False).photo

    def _entry(self, name: str, photo: str, files: bool = True) -> Enrolled:
        """Find a person's photo by its label, as a file that holds it, or by its label's end."""
        person = self.recogniser.people.index(self.person(name))
        photo = os.fspath(photo) if isinstance(photo, os.PathLike) else str(photo)
        start = self._matcher.starts[person]
        own = self.gallery.faces[start : start + self._matcher.counts[person]]
        found = [enrolled for enrolled in own if enrolled.photo == photo]
        if not found and files and os.path.isfile(photo):  # noqa: PTH113 (never raises)
            digest = read_picture(photo).digest
            found = [enrolled for enrolled in own if enrolled.digest == digest][:1]
        found = found or [enrolled for enrolled in own if enrolled.photo.endswith("/" + photo)]
        if len(found) != 1:
            raise InputError(
                f"{name!r} has {len(found) or 'no'} photos called {photo!r}: "
                "`eigenfaces info --photos` lists them"
            )
        return found[0]


def _labelled_faces(gallery: Gallery) -> LabelledFaces:
    confirmed = set(gallery.confirmed)
    return LabelledFaces(
        [enrolled.face for enrolled in gallery],
        np.array(list(Counter(enrolled.name for enrolled in gallery).values())),
        shuffled_order([enrolled.digest for enrolled in gallery]),
        {i for i, enrolled in enumerate(gallery) if (enrolled.name, enrolled.digest) in confirmed},
    )


def _recogniser(pipeline: Pipeline, gallery: Gallery, settings: Settings) -> Recogniser:
    photos = [enrolled.photo for enrolled in gallery]
    return Recogniser(pipeline, settings.recipe.trusts_crops, gallery.people, photos)


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model file. No code in it is run, and a damaged one is refused."""
    found = read_model(Path(path))
    if isinstance(found, Contents):
        return Model(**vars(found))
    return Model.fit(found.gallery, found.settings)
