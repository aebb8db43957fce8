"""What a model holds, and how that maps to the members of its file (docs/model-format.md)."""

import json
import math
import struct
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.errors import ModelError
from eigenfaces.finder.frame import Frame
from eigenfaces.gallery.entries import Gallery
from eigenfaces.matcher.base import first_photos, photo_owners
from eigenfaces.matcher.calibration import Calibration
from eigenfaces.methods import Method
from eigenfaces.model.archive import BYTE, Archive, Streamed, as_json, checksum, write_archive
from eigenfaces.model.recogniser import Recogniser
from eigenfaces.model.records import from_format_1, gallery_in, gallery_out, pose_in, pose_out
from eigenfaces.pca import Array, FaceSpace
from eigenfaces.support.files import delete, locked, replacing
from eigenfaces.support.spill import DiskArray, LazyArray, let_go_of
from eigenfaces.support.state import require
from eigenfaces.training.fitting import Pipeline
from eigenfaces.training.settings import Settings

FORMAT_VERSION = 3
# A file up to this size is read, checked and closed at once. A larger one stays open, and each
# face and each person's scores are read and checked when needed.
READ_WHOLE_BYTES = 1 << 27
POSES = ("pose", "crop_pose")
FLOAT = np.dtype("<f4")


@dataclass(frozen=True, eq=False)
class Stored:
    """What a model file of any format holds, from which the rest can be fitted again.

    Attributes:
        settings: the user's choices.
        records: the gallery, or a function that reads it when it is first wanted.
    """

    settings: Settings
    records: Gallery | Callable[[], Gallery]

    @cached_property
    def gallery(self) -> Gallery:
        """The faces, grouped by person, and the edits that led to them."""
        return self.records if isinstance(self.records, Gallery) else self.records()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"records": self.gallery}


@dataclass(frozen=True, eq=False)
class Contents(Stored):
    """The parts of a fitted model.

    Attributes:
        recogniser: all that identifying needs.
        pixel_space: the mean face and the eigenfaces.
    """

    recogniser: Recogniser
    pixel_space: FaceSpace


def write_model(model: Contents, path: Path, overwrite_any: bool) -> None:
    """Write a model file atomically."""
    with locked(path):
        if not overwrite_any and not is_absent(path) and not is_model(path):
            raise ModelError(f"{path} is not a model, so it was left alone")
        with replacing(path) as file:
            write_archive(file, _members(model))
            let_go_of(path.resolve())


def delete_model(path: Path) -> None:
    """Remove a model file."""
    let_go_of(path.resolve())
    delete(path)


def read_model(path: Path) -> Stored:
    """Read a model file, or refuse it in one line.

    Only one of the newest format, whose columns this release would make too, gives `Contents`.
    """
    with _refusals(path):
        archive = _open(path)
        version = int(archive.array("format_version"))
        if not 1 <= version <= FORMAT_VERSION:
            raise ModelError(
                f"{path} has model format {version}, and this release reads up to "
                f"format {FORMAT_VERSION}: upgrade eigenfaces"
            )
        archive.check_seal()
        return _contents(archive, path, version)


def is_model(path: Path) -> bool:
    """Say whether a file is a model of any version, without checking all of it."""
    try:
        with _refusals(path):
            _open(path)
    except ModelError:
        return False
    return True


def is_absent(path: Path) -> bool:
    """Say whether there is nothing to lose at a path: no file, or a fresh temporary one."""
    return not path.exists() or (path.is_file() and path.stat().st_size == 0)


def _open(path: Path) -> Archive:
    if not path.exists():
        raise ModelError(f"no model at {path}: run `eigenfaces train FOLDER`, or give --model")
    try:
        archive = Archive(path) if path.is_file() else None
    except zipfile.BadZipFile:
        raise ModelError(f"{path} is not an eigenfaces model, or is cut short") from None
    if archive is None or not all(name in archive for name in ("format_version", "header")):
        raise ModelError(f"{path} is not an eigenfaces model")
    return archive


@contextmanager
def _refusals(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from error
    except (
        ArithmeticError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
        struct.error,
    ) as error:
        raise ModelError(f"{path} is damaged ({error})") from error


def _members(model: Contents) -> dict[str, Array | Streamed]:
    recogniser, pipeline = model.recogniser, model.recogniser.pipeline
    matcher, frame, gallery = pipeline.matcher, pipeline.frame, model.gallery
    header: dict[str, Any] = {
        "settings": asdict(model.settings),
        "column_version": pipeline.describer.version(),
        "frame": vars(frame) | {key: pose_out(getattr(frame, key)) for key in POSES},
        "calibration": asdict(pipeline.calibration),
        "pair_calibration": asdict(pipeline.pair_calibration),
        "photos": list(recogniser.photos),
    }
    arrays = _space_out(matcher.space, "")
    if not model.settings.recipe.matches_pixels:
        arrays |= _space_out(model.pixel_space, "pixel_")
    for part, state in (("describer", pipeline.describer.state()), ("matcher", matcher.state())):
        arrays |= {f"{part}_{key}": v for key, v in state.items() if isinstance(v, np.ndarray)}
        header[part] = {key: v for key, v in state.items() if not isinstance(v, np.ndarray)}
    pixels = sum(math.prod(enrolled.face.pixels.shape) for enrolled in gallery)
    return {
        "format_version": np.array(FORMAT_VERSION),
        "header": as_json(header),
        **arrays,
        "names": np.array(recogniser.people),
        "counts": matcher.counts.astype("<i8"),
        "scores": Streamed((len(gallery), matcher.space.k), FLOAT, map(np.asarray, matcher.scores)),
        "score_checksums": np.array([checksum(np.asarray(s)) for s in matcher.scores], "<u4"),
        "records": as_json(gallery_out(gallery)),
        "faces": Streamed((pixels,), BYTE, (np.asarray(e.face.pixels) for e in gallery)),
    }


def _contents(archive: Archive, path: Path, version: int) -> Stored:
    header = json.loads(archive.array("header").item())
    settings, labels = Settings(**header["settings"]), header["photos"]
    people, counts = archive.array("names").tolist(), archive.array("counts")
    require(len(people) == len(counts) and counts.min() > 0 and counts.sum() == len(labels))
    whole = archive.size <= READ_WHOLE_BYTES
    cut_faces = _cutter(archive, "faces", whole)
    text = archive.array("records") if whole else None

    def read_gallery() -> Gallery:
        with _refusals(path):
            records = json.loads((archive.array("records") if text is None else text).item())
            names = [people[owner] for owner in photo_owners(counts)]
            return gallery_in(
                from_format_1(records, names) if version == 1 else records,
                names,
                labels,
                lambda start, shape, crc: cut_faces(start, shape, BYTE, crc),
            )

    found = Stored(settings, read_gallery)
    method = settings.recipe
    if version == FORMAT_VERSION and header["column_version"] == method.describer.version():
        pipeline = _pipeline(archive, header, method, counts, whole)
        pixel_space = pipeline.matcher.space
        if not method.matches_pixels:
            pixel_space = _space_in(archive, "pixel_", math.prod(pipeline.frame.size))
        recogniser = Recogniser(pipeline, method.trusts_crops, people, labels)
        found = Contents(settings, read_gallery, recogniser, pixel_space)
    if whole:
        archive.store.file.close()
    return found


def _pipeline(
    archive: Archive, header: dict[str, Any], method: Method, counts: Array, whole: bool
) -> Pipeline:
    layout = header["frame"]
    crop_size = layout["crop_size"] and tuple(layout["crop_size"])
    pose, crop_pose = (pose_in(layout[key]) for key in POSES)
    frame = Frame(tuple(layout["size"]), pose, crop_size, layout["keeps_crops"], crop_pose)
    describer = method.describer.restore(frame, header["describer"] | archive.arrays("describer_"))
    space, cut = _space_in(archive, "", describer.length), _cutter(archive, "scores", whole)
    starts, checksums = first_photos(counts).tolist(), archive.array("score_checksums")
    scores = [
        cut(start * space.k, (count, space.k), FLOAT, crc)
        for start, count, crc in zip(starts, counts.tolist(), checksums.tolist(), strict=True)
    ]
    state = header["matcher"] | archive.arrays("matcher_")
    matcher = method.matcher.restore(space, scores, counts, state)
    calibrations = (Calibration(**header[key]) for key in ("calibration", "pair_calibration"))
    return Pipeline(frame, describer, matcher, *calibrations)


_Cut = Callable[[int, tuple[int, ...], np.dtype[Any], int], LazyArray]


def _cutter(archive: Archive, name: str, whole: bool) -> _Cut:
    """Return a function that gives the part of a member that starts at some element."""
    if whole:
        flat = archive.array(name).reshape(-1)
        return lambda start, shape, *_: flat[start : start + math.prod(shape)].reshape(shape)
    offset = archive.data_offset(name)

    def cut(start: int, shape: tuple[int, ...], dtype: np.dtype[Any], crc: int) -> DiskArray:
        require(math.prod(shape) * dtype.itemsize <= archive.size)
        return DiskArray(archive.store, offset + start * dtype.itemsize, shape, dtype, crc)

    return cut


def _floats(archive: Archive, name: str, shape: tuple[int, ...]) -> Array:
    array = archive.array(name)
    require(array.dtype == FLOAT and array.shape == shape)
    return array


def _space_out(space: FaceSpace, prefix: str) -> dict[str, Array]:
    return {prefix + f.name: np.asarray(getattr(space, f.name)) for f in fields(space)}


def _space_in(archive: Archive, prefix: str, m: int) -> FaceSpace:
    values = archive.array(f"{prefix}singular_values")
    mean = _floats(archive, f"{prefix}mean", (m,))
    basis = _floats(archive, f"{prefix}basis", (m, len(values)))
    return FaceSpace(mean, basis, values, float(archive.array(f"{prefix}sum_of_squares")))
