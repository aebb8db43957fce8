"""Pictures in, answers out: all of a model that identifying needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

import numpy as np

from eigenfaces.errors import ImageError, InputError
from eigenfaces.finder.detection import check_min_face
from eigenfaces.finder.faces import Face, faces_in
from eigenfaces.loader.folders import Skip
from eigenfaces.loader.images import Grey, ImageLike, read_picture
from eigenfaces.matcher.base import Ranking
from eigenfaces.matcher.calibration import ILLEGIBLE_CHANCES
from eigenfaces.matcher.nearest import check_top
from eigenfaces.model.answers import Answer, Candidate, rounded, stated
from eigenfaces.training.fitting import Pipeline
from eigenfaces.training.settings import check_rate

# The nearest people listed unless the caller says otherwise.
TOP = 3
# The textbook's own test for a face: the finder is only asked about a crop when face space leaves
# more than this share of its contrast unexplained. Lower asks more often, which is slower.
FAR_FROM_FACE_SPACE = 0.2
# One person is seldom in a picture twice. So a face that has lost its name to a better match gets
# it only at this false-match rate, as a reflection or a collage will. Laxer names more look-alikes.
TWICE_RATE = 0.0001


@dataclass(frozen=True)
class Question:
    """What a caller asks of each picture.

    Attributes:
        top: how many of the nearest people to list.
        threshold: the greatest distance that is a match, in place of the model's own rule.
        false_match_rate: or, the share of strangers that may be named, in place of the model's.
        min_face: the width in pixels of the smallest face to look for.
    """

    top: int = TOP
    threshold: float | None = None
    false_match_rate: float | None = None
    min_face: int | None = None

    def __post_init__(self) -> None:
        check_top(self.top)
        limit: object = self.threshold
        if limit is not None and not (isinstance(limit, Real) and float(limit) >= 0):
            raise InputError(f"threshold must be a distance of at least 0, not {limit!r}")
        if self.false_match_rate is not None:
            check_rate(self.false_match_rate)
            if self.threshold is not None:
                raise InputError("give a threshold or a false-match rate, not both")
        check_min_face(self.min_face)


class _Tried(NamedTuple):
    label: str
    face: Face
    ranking: Ranking
    framed: Grey


@dataclass(frozen=True, eq=False)
class Recogniser:
    """A fitted pipeline, with the names that go with its numbers.

    Attributes:
        trusts_crops: the method's way with ready-made crops.
        people: each person's name.
        photos: each gallery photo's label.
    """

    pipeline: Pipeline
    trusts_crops: bool
    people: Sequence[str]
    photos: Sequence[str]

    def answer_pictures(
        self, sources: Sequence[tuple[str, ImageLike | Skip]], question: Question
    ) -> list[Answer]:
        """Answer every face of every labelled picture, in order."""
        found = [
            self._faces_or_answer(label, source, self.trusts_crops, question)
            for label, source in sources
        ]
        pictures = [
            [(label, face) for face in seen]
            for (label, _), seen in zip(sources, found, strict=True)
            if not isinstance(seen, Answer)
        ]
        ranked, answers = iter(self._answer_together(pictures, question)), []
        for (label, source), seen in zip(sources, found, strict=True):
            own = [seen] if isinstance(seen, Answer) else next(ranked)
            if not isinstance(seen, Answer) and seen[0].pose is None and self._doubts(own[0]):
                again = self._faces_or_answer(label, source, False, question)
                if isinstance(again, Answer):
                    own = [again]
                elif not again[0].crop:
                    (own,) = self._answer_together([[(label, face) for face in again]], question)
            answers += own
        return answers

    def answer_faces(self, faces: Sequence[tuple[str, Face]], question: Question) -> list[Answer]:
        """Answer labelled faces, each as if it were alone in its picture."""
        return [answer for (answer,) in self._answer_together([[f] for f in faces], question)]

    def _answer_together(
        self, pictures: Sequence[Sequence[tuple[str, Face]]], question: Question
    ) -> list[list[Answer]]:
        """Answer each picture's labelled faces."""
        ranked = iter(self._ranked([face for faces in pictures for _, face in faces], question.top))
        tried = ([_Tried(*each, *next(ranked)) for each in faces] for faces in pictures)
        return [self._judged(picture, question) for picture in tried]

    def _judged(self, picture: Sequence[_Tried], question: Question) -> list[Answer]:
        """Name one picture's faces. Of two that match one person, the better has the name."""
        calibration = self.pipeline.at(question.false_match_rate).calibration
        chances = [1 if each.face.legible else ILLEGIBLE_CHANCES for each in picture]
        margins = calibration.margin([each.ranking.evidence for each in picture], chances)
        answers: dict[int, Answer] = {}
        named = set[str | None]()
        for i in np.argsort(-margins, kind="stable").tolist():
            (label, face, ranking, framed), margin = picture[i], float(margins[i])
            candidates = self.candidates(ranking)
            if twice := candidates[0].name in named:
                margin = min(margin, calibration.margin_at(TWICE_RATE, margin))
            match = margin >= 0
            if question.threshold is not None:
                near = face.legible and candidates[0].distance <= question.threshold
                match = near and (match or not twice)
            answers[i] = Answer(
                image=label,
                status="match" if match else "unknown",
                name=candidates[0].name if match else None,
                confidence=stated(calibration.confidence(margin)),
                box=face.box,
                candidates=candidates,
                residual=ranking.residual,
                framed=framed,
                margin=margin,
            )
            named.add(answers[i].name)
        return [answers[i] for i in range(len(picture))]

    def _ranked(self, faces: Sequence[Face], top: int) -> list[tuple[Ranking, Grey]]:
        """Rank faces. Where one can be framed in two ways, the one with more evidence counts."""
        if not faces:
            return []
        readings = [self.pipeline.frame.readings(face) for face in faces]
        columns = self.pipeline.describer.describe([framed for each in readings for framed in each])
        rankings = iter(self.pipeline.matcher.rank(columns, top))
        tried = ([(next(rankings), framed) for framed in each] for each in readings)
        return [max(each, key=lambda pair: pair[0].evidence) for each in tried]

    def _faces_or_answer(
        self, label: str, source: ImageLike | Skip, trusts_crops: bool, question: Question
    ) -> list[Face] | Answer:
        """Return a picture's faces or, if there are none to rank, its whole answer."""
        if isinstance(source, Skip):
            return Answer(label, "error", error=source.reason)
        try:
            picture, crop_size = read_picture(source), self.pipeline.frame.crop_size
            faces = faces_in(picture, crop_size, trusts_crops, question.min_face)
            return faces if faces else Answer(label, "no_face")
        except ImageError as error:
            return Answer(label, "error", error=str(error))

    def _doubts(self, answer: Answer) -> bool:
        if self.pipeline.frame.pose is None or answer.framed is None or answer.residual is None:
            return False
        contrast = float(np.var(answer.framed, dtype=np.float32)) * answer.framed.size
        return answer.residual > FAR_FROM_FACE_SPACE * contrast

    def probabilities(self, answer: Answer) -> list[float]:
        """Return each candidate's probability, if the face is known to be one of theirs."""
        if not answer.candidates:
            return []
        offset = (answer.residual or 0) * self.pipeline.matcher.COUNTS_RESIDUAL + 1e-9
        distances = np.array([candidate.distance + offset for candidate in answer.candidates])
        # A unit of margin makes a wrong person e times rarer.
        odds = (distances.min() / distances) ** (1 / self.pipeline.matcher.priors.tail)
        return list((odds / odds.sum()).tolist())

    def candidates(self, ranking: Ranking) -> tuple[Candidate, ...]:
        """Return a ranking's people and photos by name."""
        rows = zip(ranking.people, ranking.distances, ranking.photos, strict=True)
        return tuple(Candidate(self.people[p], rounded(d), self.photos[i]) for p, d, i in rows)
