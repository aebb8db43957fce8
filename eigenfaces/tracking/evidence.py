"""Pooling a visit's best faces into one answer, at the false-match rate of a single photo.

Asking again at every frame would name any stranger who stayed long enough. So the columns of the
best recent faces are averaged and ranked as one, and the threshold tightens with the number of
different faces that the visit has shown: alpha spending, as in a sequential test.
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from eigenfaces.finder.faces import Face
from eigenfaces.model.answers import Candidate, stated
from eigenfaces.model.recogniser import TOP, Recogniser
from eigenfaces.pca import Array, Floats
from eigenfaces.tracking.observations import CLEAR

# Faces that are averaged. More cancels more noise, and follows a change more slowly.
POOLED = 4
# A face's claim to its place in the pool halves in this many seconds. Shorter gives somebody who
# was not recognised another try sooner, and takes more time.
HALF_LIFE = 2.0
# The share of the false-match rate that a visit's first try at a match gets. Less names fewer
# people at a glance, and fewer strangers.
FIRST_SHARE = 0.8
# The nth try gets the first one's share over n to this power. A power over 1 keeps their sum
# finite; higher names fewer people who are slow to show well.
SPENDING_POWER = 1.3
# A named face is borne out by a single frame with the evidence that this share of strangers reach.
# Higher keeps a name through harder frames, and lets more strangers keep it after a dissolve.
BORNE_OUT = 0.05


class Judgement(NamedTuple):
    """Who a pool of faces is.

    Attributes:
        name: the nearest person, if they are near enough.
        margin: for the nearest person, as `matcher.calibration` defines it.
    """

    name: str | None = None
    margin: float = -math.inf
    confidence: float = stated(0)
    candidates: tuple[Candidate, ...] = ()


@dataclass(frozen=True, eq=False)
class Judge:
    """A model's recogniser, with its pipeline set to the false-match rate in force."""

    recogniser: Recogniser

    def column(self, face: Face) -> Array:
        """Return a face as the model describes it, shape (m,)."""
        pipeline = self.recogniser.pipeline
        return pipeline.describer.describe([pipeline.frame.place(face)])[:, 0]

    def judge(self, column: Array, chances: float) -> Judgement:
        """Say who a column is, if it is the best of this many independent tries."""
        recogniser, calibration = self.recogniser, self.recogniser.pipeline.calibration
        (ranking,) = recogniser.pipeline.matcher.rank(column[:, None], TOP)
        margin = float(calibration.margin(ranking.evidence, chances))
        candidates = recogniser.candidates(ranking)
        name = candidates[0].name if margin >= 0 else None
        return Judgement(name, margin, stated(calibration.confidence(margin)), candidates)

    def second_opinion(self, face: Face, name: str) -> bool | None:
        """Return True if a face could well be this person's, False if it is another's, or None."""
        single = self.judge(self.column(face), 1)
        if single.candidates[0].name != name:
            return False if single.name else None
        calibration = self.recogniser.pipeline.calibration
        return bool(calibration.margin_at(BORNE_OUT, single.margin) >= 0) or None


@dataclass(eq=False)
class _Sample:
    face: Face
    appearance: Floats
    quality: float
    seconds: float
    column: Array | None = None

    def claim(self, now: float) -> float:
        """Return its quality, faded by its age."""
        return float(self.quality * 0.5 ** ((now - self.seconds) / HALF_LIFE))


@dataclass(eq=False)
class Pool:
    """The best recent faces of one visit. They are chosen by quality, never by whom they resemble.

    Attributes:
        tries: the different faces that have been pooled, where two alike count as less than two.
        earlier_tries: those of a lost track that may have shown the same person.
        judged_by: who last judged these faces; None once they have changed.
    """

    samples: list[_Sample] = field(default_factory=list)
    tries: float = 0.0
    earlier_tries: float = 0.0
    judged_by: Judge | None = None

    @property
    def all_tries(self) -> float:
        """The tries that the person may have had."""
        return self.tries + self.earlier_tries

    @property
    def best_face(self) -> Face | None:
        """The face of the highest quality."""
        return max(self.samples, key=lambda sample: sample.quality).face if self.samples else None

    def has_room(self, quality: float, seconds: float) -> bool:
        """Say whether a face of this quality would get a place."""
        claims = [sample.claim(seconds) for sample in self.samples]
        return quality > (min(claims) if len(claims) >= POOLED else 0)

    def add(self, face: Face, appearance: Floats, quality: float, seconds: float) -> None:
        """Take in a face, in place of the one with the weakest claim."""
        self.tries += _share_of_a_try(quality) * (1 - max(self.likeness(appearance), 0) ** 2)
        kept = sorted(self.samples, key=lambda sample: -sample.claim(seconds))[: POOLED - 1]
        self.samples = [*kept, _Sample(face, appearance, quality, seconds)]
        self.judged_by = None

    def clear(self) -> None:
        """Forget the faces, which may be somebody else's, but not the tries that they have had."""
        self.samples, self.judged_by = [], None

    def likeness(self, appearance: Floats) -> float:
        """Return the cosine with the most alike of the faces."""
        return max((float(sample.appearance @ appearance) for sample in self.samples), default=0)

    def judgement(self, judge: Judge | None) -> Judgement:
        """Say who these faces are."""
        self.judged_by = judge
        if judge is None or not self.samples:
            return Judgement()
        columns = []
        for sample in self.samples:
            if sample.column is None:
                sample.column = judge.column(sample.face)
            columns.append(sample.column)
        qualities = [sample.quality for sample in self.samples]
        mean = judge.recogniser.pipeline.describer.mean(np.array(columns).T, qualities)
        share = (
            FIRST_SHARE * _share_of_a_try(max(qualities)) / max(self.all_tries, 1) ** SPENDING_POWER
        )
        return judge.judge(mean, 1 / share)

    def forget_columns(self) -> None:
        """Have the faces described again, for another model."""
        for sample in self.samples:
            sample.column = None


def _share_of_a_try(quality: float) -> float:
    """A poor face uses up only part of a try, so somebody who looks away keeps their chances."""
    return min(quality / CLEAR, 1)
