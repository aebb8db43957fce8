"""Choosing a few sharp, varied photos of the one person in a video."""

import logging
import os
from collections.abc import Iterator
from contextlib import closing
from itertools import compress
from pathlib import Path, PurePath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from eigenfaces.errors import InputError, VideoError
from eigenfaces.loader.images import ImageLike, Snapshot, read_picture, snapshot
from eigenfaces.loader.inputs import Images, as_pictures
from eigenfaces.loader.video.opening import Video, open_video
from eigenfaces.loader.video.sources import Source, has_video_suffix, is_animation
from eigenfaces.pca import Floats, unit
from eigenfaces.support.blas import one_thread
from eigenfaces.tracking.observations import Observation, fine_detail, observe
from eigenfaces.tracking.portraits import portrait
from eigenfaces.tracking.tracks import PLAUSIBLE, SAME_FACE

# The seconds between the frames that are searched. Shorter follows a turning head better.
SAMPLE_EVERY = 0.19
# The seconds that are used from the first face on: of a recording, and of a live source. Longer
# covers more poses, and keeps the user waiting.
RECORDED_SECONDS, LIVE_SECONDS = 60, 5
# The seconds that a live source is given to show a face.
WAIT_SECONDS = 20
# The largest faces of a frame that are considered. It bounds the time spent on a crowd.
FACES_EACH = 4
# The fewest and most photos. More cover more poses, and make a larger model.
FEWEST, MOST = 3, 5
# A photo past the fewest must have a cosine under this with all the others. Higher takes more.
VARIED = 0.85
# Frames with this cosine are one picture, repeated.
IDENTICAL = 0.995
# A photo needs this share of the best one's quality. Less admits more turned and blurred faces.
GOOD_ENOUGH = 0.6
# Other faces make it unclear whom to enrol at this share of the main face's presence, which is its
# time in view times its width. Less refuses more clips with people in the background.
RIVAL = 0.2

# The rows and columns of a stored face between the brows, the cheeks and the lips.
_MIDDLE = np.s_[38:98, 18:78]

_log = logging.getLogger(__name__)


class _Still(NamedTuple):
    """A face that might be enrolled. `presence` is its width times its certainty."""

    photo: Snapshot
    appearance: Floats
    seconds: float
    quality: float
    sharpness: float
    presence: float


def with_stills(images: Images, face: int | None = None) -> list[ImageLike]:
    """Return pictures with each video among them replaced by photos of its one person."""
    pictures: list[ImageLike] = []
    for each in as_pictures(images):
        if (source := _as_video(each)) is None:
            pictures.append(snapshot(each))
        elif face is not None:
            raise InputError("a face's number goes with a single picture, and not with a video")
        else:
            with closing(open_video(source)) as video:
                pictures += best_stills(video)
    return pictures


@one_thread()
def best_stills(video: Video) -> list[Snapshot]:
    """Return labelled photos of a video's one person. Raises `VideoError` for none, or several."""
    stills = list(_stills(video))
    if not stills:
        raise VideoError(f"{video.source.label} shows no face that is clear enough to enrol")
    rows = np.array([still.appearance for still in stills])
    times = np.array([still.seconds for still in stills])
    presence = np.array([still.presence for still in stills])
    groups, main = _grouped(rows @ rows.T, times, presence)
    own = groups == main
    # Noise and cuts break one person's faces into groups. These are left out, but are no rivals.
    likely = own.copy()
    for group in [*np.unique(groups)] * 2:  # Twice: a group may resemble one that joins after it.
        other = groups == group
        alike = unit(rows[other].sum(axis=0)) @ unit(rows[likely].sum(axis=0)) >= PLAUSIBLE
        likely |= other & alike & ~np.isin(times[other], times[likely]).any()
    if presence[~likely].sum() >= RIVAL * presence[likely].sum():
        raise VideoError(
            f"{video.source.label} seems to show several people, so nobody was enrolled: film one "
            "alone, or add the faces that `eigenfaces watch --unknown` keeps"
        )
    return _varied(list(compress(stills, own)))


def _as_video(picture: ImageLike) -> Source | None:
    if not isinstance(picture, str | os.PathLike) or os.path.isdir(picture):  # noqa: PTH112
        return None
    source = Source.of(picture)
    is_video = source.kind != "file" or has_video_suffix(picture) or is_animation(Path(picture))
    return source if is_video else None


def _stills(video: Video) -> Iterator[_Still]:
    """Yield the faces of a few frames a second, from the frames that show a legible one."""
    from eigenfaces.loader.video.live import Silence

    label, sampled, found = video.source.label, -SAMPLE_EVERY, False
    length, end = (LIVE_SECONDS, WAIT_SECONDS) if video.live else (RECORDED_SECONDS, np.inf)
    if video.live:
        _log.info("Look at %s, and turn your head a little, for %d seconds.", label, length)
    for frame in video.frames(SAMPLE_EVERY):
        if frame.seconds > end:
            if not video.live:
                _log.info("Only the first %d seconds of faces in %s are used.", length, label)
            return
        if isinstance(frame, Silence):
            if frame.lost:
                raise VideoError(f"{label} was lost, so nobody was enrolled")
        elif frame.seconds - sampled >= SAMPLE_EVERY:
            grey, sampled = frame.grey(), frame.seconds
            faces, _ = observe(read_picture(grey), [], search=True, min_face=None)
            sure = sorted((f for f in faces if f.certainty > 0), key=lambda f: -abs(f.guess.axis))
            if not any(face.legible for face in sure):
                continue
            if not found:
                end, found = frame.seconds + length, True
            when = f"{frame.time:%Y-%m-%d %H.%M.%S.%f}"[:-5] if frame.time else f"{sampled:.1f} s"
            for face in sure[:FACES_EACH]:
                photo = portrait(grey, face.box, [each.box for each in faces])
                yield _still(face, photo, f"{PurePath(label).name} at {when}", sampled)


def _still(face: Observation, photo: Image.Image, label: str, seconds: float) -> _Still:
    return _Still(
        photo=Snapshot(np.asarray(photo), photo.size, label=label),
        appearance=face.appearance,
        seconds=seconds,
        quality=face.quality,
        sharpness=fine_detail(np.asarray(face.face.pixels, np.float32)[_MIDDLE]),
        presence=abs(face.guess.axis) * face.certainty,
    )


def _grouped(
    cosines: Floats, times: NDArray[np.float64], presence: NDArray[np.float64]
) -> tuple[NDArray[np.intp], int]:
    """Return each face's group, by single linkage, and the group with the greatest presence.

    Two faces of one frame never share a group, even if they are twins'.
    """
    groups = np.arange(len(cosines))
    for face in range(1, len(cosines)):
        for earlier in np.argsort(-cosines[face, :face]):
            if cosines[face, earlier] < SAME_FACE:
                break
            ours, theirs = groups == groups[face], groups == groups[earlier]
            if not ours[earlier] and not np.isin(times[ours], times[theirs]).any():
                groups[ours] = groups[earlier]
    return groups, int(np.bincount(groups, presence).argmax())


def _varied(stills: list[_Still]) -> list[Snapshot]:
    """Take the best, and then whichever good one is least like those taken (farthest-first)."""
    merits = np.array([still.quality * still.sharpness for still in stills])
    rows = np.array([still.appearance for still in stills])
    taken, likeness = [int(merits.argmax())], np.where(merits < GOOD_ENOUGH * merits.max(), 1, 0.0)
    while len(taken) < MOST:
        likeness = np.maximum(likeness, rows @ rows[taken[-1]])
        if likeness.min() >= (IDENTICAL if len(taken) < FEWEST else VARIED):
            break
        taken.append(int(likeness.argmin()))
    return [stills[i].photo for i in sorted(taken)]
