"""The tracker: frames go in one at a time, and arrivals and departures come out."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from itertools import count

from eigenfaces.loader.images import ImageLike, read_picture
from eigenfaces.model.model import Model
from eigenfaces.model.recogniser import Question
from eigenfaces.support.blas import one_thread
from eigenfaces.tracking.association import associate, took_the_place_of
from eigenfaces.tracking.events import Event, FaceInView
from eigenfaces.tracking.evidence import Judge
from eigenfaces.tracking.observations import Observation, observe
from eigenfaces.tracking.schedule import Moment, Schedule
from eigenfaces.tracking.tracks import Track

# A lost face has left after this many seconds. Longer bridges more glances away, and tells of a
# departure later.
PATIENCE = 2.0
# Of two faces in one frame that match one person, the first to be named keeps the name unless the
# other has this much more evidence. Less lets near equals swap it.
TAKEOVER = 3.0


class Tracker:
    """Follows faces through the frames of one source, and says who arrives and leaves.

    Args:
        model: who can be named. With None, everybody is unknown.
        false_match_rate: the share of strangers' visits that may be named, in place of the model's.
        min_face: the width in pixels of the smallest face to look for.
    """

    def __init__(
        self,
        model: Model | None,
        *,
        false_match_rate: float | None = None,
        min_face: int | None = None,
    ) -> None:
        self._question = Question(false_match_rate=false_match_rate, min_face=min_face)
        self._tracks: list[Track] = []
        self._numbers = count(1)
        self._schedule = Schedule()
        self._model: Model | None = None
        self._judge: Judge | None = None
        self.model = model

    @property
    def model(self) -> Model | None:
        """Who can be named. Set another, and the next frame's faces are judged by that."""
        return self._model

    @model.setter
    def model(self, model: Model | None) -> None:
        if model is self._model:
            return
        judge = None
        if model is not None:
            model.describer.require()
            pipeline = model.recogniser.pipeline.at(self._question.false_match_rate)
            judge = Judge(replace(model.recogniser, pipeline=pipeline))
        self._model, self._judge = model, judge
        for track in self._tracks:
            track.pool.forget_columns()

    @property
    def faces(self) -> list[FaceInView]:
        """The faces in the latest frame that was looked at, in the order that they came."""
        visible = [track.in_view() for track in self._tracks if track.visible]
        return sorted(visible, key=lambda face: face.track)

    @property
    def open_tracks(self) -> set[int]:
        """The numbers of the tracks that are in view, or were so lately that they may go on."""
        return {track.number for track in self._tracks}

    def wants(self, seconds: float) -> bool:
        """Say whether a frame of this time would be looked at. Others need not be converted."""
        return self._schedule.wants(seconds)

    @one_thread()
    def update(self, frame: ImageLike, seconds: float, time: datetime | None = None) -> list[Event]:
        """Take the next frame, and return what it settles. Raises `ImageError` if it is unreadable.

        `seconds` counts from the start of the source, and `time` is the clock time of a live one.
        """
        if not self.wants(seconds):
            return []
        seconds = float(seconds)
        look = self._schedule.plan(read_picture(frame), seconds, time)
        expected = [t.expected(seconds) for t in self._tracks if t.visible and look.follows]
        faces, searched = observe(look.picture, expected, look.search, self._question.min_face)
        # Nothing has changed up to here, so a frame that raises an error loses nobody.
        self._schedule.record(look, searched, empty=not faces)
        events = []
        if look.lingered:
            for track in self._tracks:
                track.stay(look.lingered * track.visible)
            events += self._settle_those_in_view()
        events += self.finish() if look.interrupted else self._expire(seconds)
        self._continue(faces, look.moment)
        return events + self._settle_those_in_view() + self._expire(seconds)

    def finish(self) -> list[Event]:
        """End every visit, as at the end of the source. More frames may follow."""
        return self._end(self._tracks)

    def _continue(self, faces: list[Observation], now: Moment) -> None:
        """Give each face to its track, or to a new one."""
        pairs, seen = associate(self._tracks, faces, now.seconds), set()
        for back in pairs.values():
            if not back.visible:
                self._drop_stand_ins(back, in_view=pairs.values())
        for face in faces:
            track = pairs.get(face)
            changed = track and not track.shows_no_change(face, now.seconds)
            if not track or (changed and track.disowns(face, now.seconds, self._judge)):
                track = Track(next(self._numbers), face, now)
                self._tracks.append(track)
            track.see(face, now)
            seen.add(track)
        for track in self._tracks:
            track.visible = track in seen
        for track in seen - set(pairs.values()):
            for old in self._tracks:
                if took_the_place_of(track, old):
                    track.inherit_tries(old)

    def _drop_stand_ins(self, back: Track, in_view: Collection[Track]) -> None:
        """Forget pending tracks in the place of a face that is back: they were it, half covered."""
        self._tracks = [
            track
            for track in self._tracks
            if track in in_view or track.status != "pending" or not took_the_place_of(track, back)
        ]

    def _settle_those_in_view(self) -> list[Event]:
        visible = [track for track in self._tracks if track.visible]
        for track in visible:
            track.judge(self._judge)
        visible.sort(key=lambda track: -track.judgement.margin)
        return [event for track in visible for event in self._settle(track)]

    def _settle(self, track: Track) -> list[Event]:
        """Announce whatever the evidence now says of a track in view."""
        if track.status == "pending" and (lost := self._earlier_visit(track)):
            self._drop_stand_ins(lost, in_view=[t for t in self._tracks if t.visible])
            track.resume(lost)
            self._tracks.remove(lost)
            track.judge(self._judge)
        events = self._claim(track) if track.earned_name not in (None, track.name) else []
        name = track.earned_name
        if track.status != "pending":
            return events + self._rename(track, name)
        if name or track.has_had_its_chance:
            replaced = [old for old in self._tracks if took_the_place_of(track, old)]
            events += [*self._end(replaced), track.arrive(name)]
        return events

    def _earlier_visit(self, track: Track) -> Track | None:
        """Return the lost track of the same person, if there is one."""
        for lost in self._tracks:
            if lost.status == "pending" or lost.last_seen.seconds >= track.first_seen:
                continue
            if lost.name in track.contested:
                continue
            if lost.name and track.earned_name:
                if lost.name == track.earned_name:
                    return lost
            elif lost.resembles(track):
                return lost
        return None

    def _claim(self, track: Track) -> list[Event]:
        """One person is not in two places: one track gets the name, and the other must outdo it."""
        name = track.earned_name
        holder = next((other for other in self._tracks if other.name == name), None)
        if name is None or holder is None:
            return []
        if holder.last_seen.seconds < track.since:
            return self._end([holder])
        if holder.earned_name == name:
            if track.judgement.margin < holder.judgement.margin + TAKEOVER:
                track.contested[name] = holder.judgement.margin + TAKEOVER
                return []
            holder.contested[name] = track.judgement.margin + TAKEOVER
        return self._rename(holder, None) if holder.visible else self._end([holder])

    def _rename(self, track: Track, name: str | None) -> list[Event]:
        if name == track.name:
            return []
        return [*([track.leave()] if track.name else []), track.arrive(name)]

    def _expire(self, seconds: float) -> list[Event]:
        lost = [track for track in self._tracks if not track.visible]
        return self._end([t for t in lost if seconds - t.last_seen.seconds > PATIENCE])

    def _end(self, tracks: list[Track]) -> list[Event]:
        """Forget tracks. One that passed too quickly to be announced still arrives, as unknown."""
        events = []
        for track in sorted(tracks, key=lambda track: track.last_seen.seconds):
            if track.status == "pending" and track.is_a_visit:
                events.append(track.arrive(None))
            if track.status != "pending":
                events.append(track.leave())
        self._tracks = [track for track in self._tracks if track not in tracks]
        return events
