"""One visit: where its face is, what it looks like, and what has been said of it."""

import math
from collections import deque
from statistics import median
from typing import Literal

from eigenfaces.finder.proposals import Guess
from eigenfaces.pca import Floats
from eigenfaces.tracking.events import Event, FaceInView
from eigenfaces.tracking.evidence import Judge, Judgement, Pool
from eigenfaces.tracking.observations import CLEAR, Observation
from eigenfaces.tracking.schedule import Moment

# Likeness is the cosine between two faces' appearances. Successive frames of one face have about
# 0.9, and two people about 0.05, or in one studio 0.15 and seldom over 0.6.

# The likeness at which a name is carried on. Higher splits more visits in two.
SAME_FACE = 0.68
# The likeness at which two nameless faces count as one visit. Higher splits more of those.
PLAUSIBLE = 0.45
# The likeness at which a new track inherits a lost one's tries at a match. Higher gives a stranger
# who was hidden for a moment more fresh chances.
CONCEIVABLE = 0.3
# Noise and masks lower every likeness, so for each track `SAME_FACE` falls to this share of the
# likeness between its own successive frames. Lower keeps a name through more noise, and more cuts.
OWN_SHARE = 0.8
# Two frames count as successive, with no cut between them, if their thumbnails have this cosine.
SUCCESSIVE = 0.75
# A name that the model neither bears out nor disputes is kept down to this share of the likeness
# that carries a name on. Lower keeps it through more turns of the head, and longer into a dissolve.
UNDISPUTED = 0.8
# A face whose thumbnail has this cosine with the last one described is not described again. Two
# people in one studio reach 0.92. Higher is slower.
UNCHANGED = 0.94
# Even an unchanged face is described after this many seconds. Shorter notices a slow change sooner.
DESCRIBE_EVERY = 1.0
# The seconds between two questions to the model about a face that is nameless, or no longer looks
# as it did when it was named. Shorter names it sooner, and is slower.
ASK_EVERY = 0.25
# The seconds between two checks of a name whose face looks as it did. Shorter is slower.
RECHECK_EVERY = 2.0
# Appearances that are remembered. More recognise a face that was hidden from more angles.
REMEMBERED = 6
# The seconds for which a face is watched before it is named, or is anybody's visit at all. Shorter
# names it sooner, from fewer frames.
GLIMPSE = 0.25
# A face is declared unknown once it has been clear for so many seconds, or in view for so many.
# Sooner calls more people unknown just before it names them.
UNKNOWN_AFTER_CLEAR, UNKNOWN_AFTER_IN_VIEW = 0.85, 2.0
# A visit without a name needs this much certainty in all from the searches that found its face.
# Lower reports more clutter as strangers.
REAL_FACE = 0.5


class Track:
    """A face that is followed from frame to frame, and for a while after it is lost.

    Attributes:
        number: of the visit, from 1.
        status, name, confidence: as last announced.
        visible: whether the latest frame showed it.
        pool, judgement: its best faces, and who the model takes them for.
        guess, box, quality: of its face in the last frame that showed it.
        first_seen: in seconds.
        since: the start, in seconds, of the unbroken run of frames that its name rests on.
        contested: people who were in view elsewhere, and the margin that it needs to be them.
    """

    def __init__(self, number: int, face: Observation, now: Moment) -> None:
        self.number = number
        self.status: Literal["pending", "match", "unknown"] = "pending"
        self.name: str | None = None
        self.confidence = Judgement().confidence
        self.pool, self.judgement = Pool(), Judgement()
        self.contested: dict[str, float] = {}
        self.first_seen = self.since = now.seconds
        self.last_seen, self.visible = now, False
        self.guess, self.box, self.quality = face.guess, face.box, face.quality
        self._velocity, self._thumbnail = 0j, face.thumbnail
        self._appearances: deque[Floats] = deque(maxlen=REMEMBERED)
        self._successive_likenesses = deque([1.0] * 3, maxlen=3)
        self._described = self._asked = -math.inf
        self._watched = self._watched_clear = self._certainty = 0.0

    def expected(self, seconds: float) -> Guess:
        """Return where the face will be, if it keeps moving as it did."""
        ahead = seconds - self.last_seen.seconds if self.visible else 0
        return self.guess._replace(centre=self.guess.centre + self._velocity * min(ahead, GLIMPSE))

    def shows_no_change(self, face: Observation, seconds: float) -> bool:
        """Say whether a face is so like the last one described that it need not be described."""
        fresh = self.visible and seconds - self._described < DESCRIBE_EVERY
        return fresh and float(self._thumbnail @ face.thumbnail) >= UNCHANGED

    def likeness(self, appearance: Floats) -> float:
        """Return the cosine with the most alike of this track's latest and best faces."""
        latest = (float(earlier @ appearance) for earlier in self._appearances)
        return max([*latest, self.pool.likeness(appearance)])

    @property
    def same_face(self) -> float:
        """The likeness at which a face is surely this one: `SAME_FACE`, or less amid noise."""
        return min(max(OWN_SHARE * median(self._successive_likenesses), PLAUSIBLE), SAME_FACE)

    def resembles(self, other: "Track") -> bool:
        """Say whether the other track's latest face is surely this one's."""
        return self.likeness(other._appearances[-1]) >= self.same_face

    def disowns(self, face: Observation, seconds: float, judge: Judge | None) -> bool:
        """Say whether a face fails a re-check of this track's name; if so, stop following it.

        A slow dissolve could otherwise carry the name over to somebody else.
        """
        if not (judge and self.name and face.clear and self.pool.judged_by is judge):
            return False
        likeness = self.pool.likeness(face.appearance)
        if seconds - self._asked < (RECHECK_EVERY if likeness >= self.same_face else ASK_EVERY):
            return False
        self._asked, opinion = seconds, judge.second_opinion(face.face, self.name)
        if opinion or (opinion is None and likeness >= UNDISPUTED * self.same_face):
            return False
        self._appearances.clear()
        return True

    def see(self, face: Observation, now: Moment) -> None:
        """Move on to this face."""
        elapsed, step = now.seconds - self.last_seen.seconds, face.guess.centre - self.guess.centre
        self._velocity = step / elapsed if self.visible else 0j
        first_looks = self._watched < GLIMPSE
        if first_looks or not self.shows_no_change(face, now.seconds):
            self._describe(face, now.seconds, first_looks)
        self.guess, self.box, self.quality = face.guess, face.box, face.quality
        self.last_seen, self.visible = now, True
        self._certainty = max(self._certainty + face.certainty, -1)
        self.stay(now.span)

    def stay(self, seconds: float) -> None:
        """Count more time in view for the face that was last seen."""
        self._watched += seconds
        self._watched_clear += seconds * (self.quality >= CLEAR)

    def _describe(self, face: Observation, seconds: float, first_looks: bool) -> None:
        likeness = self.likeness(face.appearance)
        if self.visible and self._thumbnail @ face.thumbnail >= SUCCESSIVE:
            self._successive_likenesses.append(likeness)
        if self.name is None:
            if self._appearances and likeness < self.same_face:
                self.pool.clear()
                self.judgement, self.since = Judgement(), seconds
                self._appearances.clear()
            due = first_looks or not self.pool.samples or seconds - self._asked >= ASK_EVERY
            if due and self.pool.has_room(face.quality, seconds):
                self.pool.add(face.face, face.appearance, face.quality, seconds)
                self._asked = seconds
        self._appearances.append(face.appearance)
        self._thumbnail, self._described = face.thumbnail, seconds

    def judge(self, judge: Judge | None) -> None:
        """Bring `judgement` up to date with the pool and the model."""
        if self._watched >= GLIMPSE and (judge is None or self.pool.judged_by is not judge):
            self.judgement = self.pool.judgement(judge)

    @property
    def earned_name(self) -> str | None:
        """The name that the evidence supports, which may not have been announced yet."""
        name, margin = self.judgement.name, self.judgement.margin
        return name if name and margin >= self.contested.get(name, -math.inf) else None

    @property
    def is_a_visit(self) -> bool:
        """Whether this was surely a face, and for more than a flicker."""
        return self._watched >= GLIMPSE and self._certainty >= REAL_FACE

    @property
    def has_had_its_chance(self) -> bool:
        """Whether an enrolled person would have been named by now."""
        return self.is_a_visit and (
            self._watched_clear >= UNKNOWN_AFTER_CLEAR or self._watched >= UNKNOWN_AFTER_IN_VIEW
        )

    def inherit_tries(self, lost: "Track") -> None:
        """Take on the tries of a nameless face that was here just before, if it may be this one."""
        if lost.name is None and lost.likeness(self._appearances[-1]) >= CONCEIVABLE:
            self.pool.earlier_tries = max(self.pool.earlier_tries, lost.pool.all_tries)

    def resume(self, lost: "Track") -> None:
        """Carry on the visit of a track that showed the same person a moment ago."""
        self.number, self.status, self.name = lost.number, lost.status, lost.name
        self.confidence = lost.confidence
        self.first_seen, self.contested = lost.first_seen, lost.contested | self.contested
        if lost.name is None:
            self.inherit_tries(lost)
            return
        self.since, self._watched = lost.since, self._watched + lost._watched
        if self.earned_name != lost.name:
            self.pool, self.judgement = lost.pool, lost.judgement

    def arrive(self, name: str | None) -> Event:
        """Take a name, or none, and return the announcement."""
        self.status, self.name = "match" if name else "unknown", name
        self.confidence = self._judged_confidence()
        return self._event("arrive")

    def _judged_confidence(self) -> float:
        """Return the latest judgement's confidence, or the least if another face has its name."""
        return (self.judgement if self.judgement.name == self.name else Judgement()).confidence

    def leave(self) -> Event:
        """Return the announcement that whoever arrived has gone."""
        return self._event("leave")

    def in_view(self) -> FaceInView:
        """Return what may be shown of this track."""
        return FaceInView(
            self.number,
            self.status,
            self.name,
            self.confidence if self.name else self._judged_confidence(),
            self.box,
            self.judgement.candidates,
            self.quality,
            self.since,
            self.pool.best_face,
        )

    def _event(self, kind: Literal["arrive", "leave"]) -> Event:
        status: Literal["match", "unknown"] = "match" if self.name else "unknown"
        seconds, time, _ = self.last_seen
        return Event(kind, self.number, status, self.name, self.confidence, seconds, time, self.box)
