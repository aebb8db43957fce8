"""Fitting to each split's gallery, and identifying its probes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

from eigenfaces.evaluation.collection import Collection
from eigenfaces.evaluation.samples import evenly
from eigenfaces.evaluation.splits import Split
from eigenfaces.finder.frame import Frame
from eigenfaces.model.answers import Answer, Candidate
from eigenfaces.model.model import Model
from eigenfaces.support.workers import Workers
from eigenfaces.training.settings import Settings

# People ranked for every probe, which is where the CMC curve ends.
RANKS = 20
# Probes are ranked against everybody, for the ROC curve, up to this many distances in all.
ROC_DISTANCES = 300_000
# The numbers of components at which accuracy is measured again.
KS = (1, 2, 5, 10, 20, 50, 100, 200, 500)
# The false-match rates at which naming is measured again.
RATES = (0.001, 0.01, 0.05, 0.1)
# Up to this many photos, splits run side by side. Beyond it, memory allows one fit at a time.
SIDE_BY_SIDE = 2000
# Probes that one worker takes at a time: more hold more columns, and read the basis fewer times.
BLOCK = 128

# What a user gets for a photo of an enrolled person: their name, "unknown", another's, or no face.
Outcome = Literal["named", "unknown", "misnamed", "faceless"]


class Match(NamedTuple):
    """A person's distance from a probe, their nearest photo's number, and which face in it.

    A scikit-learn classifier gives only the first two.
    """

    name: str
    distance: float
    photo: int = 0
    face: int = 0


@dataclass(frozen=True, eq=False)
class Trial:
    """One held-out photo against a gallery that had not seen it.

    Attributes:
        probe: the photo's number in the collection.
        name: whose it is.
        enrolled: whether the gallery was given photos of that person; if not, this is a stranger.
        frame: how that gallery framed faces.
        components: how many its face space had.
        nearest: who came first; None if the photo showed no face.
        named: whether they were near enough to name.
        named_at: those of `RATES` at which they would have been.
        confidence: the stated probability that they are the right person.
        rank: the right person's place, from 1; None if they were not among those ranked.
        own: the right person, likewise.
        rival: the nearest wrong person.
        impostors: the distances to all the wrong people, if everybody was ranked.
        right_at: for each of `KS` under `components`, whether that many put the right person first.
    """

    probe: int
    name: str
    enrolled: bool
    frame: Frame
    components: int = 0
    nearest: str | None = None
    named: bool = False
    named_at: Sequence[float] = ()
    confidence: float = 0
    rank: int | None = None
    own: Match | None = None
    rival: Match | None = None
    impostors: Sequence[float] = ()
    right_at: Sequence[bool] = ()

    @property
    def right(self) -> bool:
        """Whether the right person came first."""
        return self.rank == 1

    @property
    def outcome(self) -> Outcome:
        """What a user would have got."""
        if self.nearest is None:
            return "faceless"
        return "unknown" if not self.named else "named" if self.right else "misnamed"


def blank_trials(
    collection: Collection, gallery: Sequence[int], split: Split, frame: Frame
) -> list[Trial]:
    """Return a trial for each of a split's probes, as if it showed no face."""
    people = {collection.photos[i].name for i in gallery}
    names = {i: collection.photos[i].name for i in split.probes}
    return [Trial(i, name, name in people, frame) for i, name in names.items()]


def run_trials(
    collection: Collection, splits: Sequence[Split], settings: Settings, workers: Workers
) -> list[Trial]:
    """Return a trial for each probe of each split."""
    spread = len(collection.photos) <= SIDE_BY_SIDE and len(splits) > 1
    inner = replace(
        workers, scheduler=None, progress=None, parallel=workers.parallel and not spread
    )
    outer = replace(workers, parallel=workers.parallel and spread)
    work = partial(_run_block, collection=collection, settings=settings, workers=inner)
    return list(outer.map(f"Testing {settings.method}", work, list(splits), 1))


def _run_block(
    splits: list[Split], collection: Collection, settings: Settings, workers: Workers
) -> list[Trial]:
    trials: list[Trial] = []
    for split in splits:
        gallery = collection.without(split.withheld)
        if model := collection.fit(gallery, settings, workers):
            blank = blank_trials(collection, gallery, split, model.frame)
            trials += _FittedSplit(collection, model, workers).run(blank)
    return trials


class _FittedSplit:
    """The model of one split's gallery, which fills in that split's blank trials."""

    def __init__(self, collection: Collection, model: Model, workers: Workers) -> None:
        self._detections, self._model, self._workers = collection.detections, model, workers
        self._people, self._places = len(model.people), collection.places(model)
        self._calibration = model.recogniser.pipeline.calibration

    def run(self, blank: Sequence[Trial]) -> Iterator[Trial]:
        yield from (trial for trial in blank if not self._detections[trial.probe].faces)
        with_face = [trial for trial in blank if self._detections[trial.probe].faces]
        known = [trial for trial in with_face if trial.enrolled]
        share = ROC_DISTANCES * len(blank) // (len(self._detections) * self._people)
        for_roc = evenly(known, max(1, share))
        rest = sorted(set(known) - set(for_roc), key=lambda trial: trial.probe)
        strangers = [trial for trial in with_face if not trial.enrolled]
        truncated = [self._model.leading(k) for k in KS if known and k < self._model.space.k]
        for part, top in ((for_roc, self._people), (rest, RANKS), (strangers, 1)):
            work = partial(self._answered, top=top, truncated=truncated)
            yield from self._workers.map("Identifying", work, part, BLOCK)

    def _answered(self, trials: list[Trial], top: int, truncated: list[Model]) -> list[Trial]:
        # The main face, never the one most like the person: that choice would use the answer.
        faces = [("", self._detections[trial.probe].faces[0]) for trial in trials]
        answers = self._model.identify_faces(faces, top, Workers(parallel=False))
        firsts: list[list[str]] = []
        if trials[0].enrolled and truncated:
            columns = self._model.columns([a.framed for a in answers if a.framed is not None])
            firsts = [model.nearest_people(columns) for model in truncated]
        return [
            self._filled(trial, answer, [names[i] == trial.name for names in firsts])
            for i, (trial, answer) in enumerate(zip(trials, answers, strict=True))
        ]

    def _filled(self, trial: Trial, answer: Answer, right_at: list[bool]) -> Trial:
        ranked = answer.candidates
        rank = next((i + 1 for i, c in enumerate(ranked) if c.name == trial.name), None)
        wrong = [c for c in ranked if c.name != trial.name]
        return replace(
            trial,
            components=self._model.space.k,
            nearest=ranked[0].name,
            named=answer.status == "match",
            named_at=[r for r in RATES if self._calibration.margin_at(r, answer.margin) >= 0],
            confidence=answer.confidence or 0,
            rank=rank,
            own=self._match(ranked[rank - 1]) if rank else None,
            rival=self._match(wrong[0]) if wrong else None,
            impostors=[c.distance for c in wrong] if len(ranked) == self._people else (),
            right_at=right_at,
        )

    def _match(self, candidate: Candidate) -> Match:
        place = self._places[candidate.name, candidate.photo]
        return Match(candidate.name, candidate.distance, *place)
