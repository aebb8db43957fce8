"""The folder that sorted photos are copied to: a sub-folder for each person, ready for training."""

import hashlib
import io
import os
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.finder.pose import Box
from eigenfaces.gallery.reading import Detections, detect
from eigenfaces.loader.folders import Photo, image_files
from eigenfaces.loader.images import read_picture
from eigenfaces.model.model import Model
from eigenfaces.support.files import locked, replacing, reported, write_new
from eigenfaces.support.names import loosely, natural
from eigenfaces.support.permissions import copy_permissions
from eigenfaces.support.text import file_name, numbered
from eigenfaces.support.workers import Workers

# Marks a folder as ours, and lists hashes of the pictures that it has had. A picture's digest
# keeps a face that the user has since moved or deleted from coming back, and its file's stamp
# spares decoding it to find that out.
RECORD = ".eigenfaces-sorted"
# A run makes its copies in this hidden sub-folder, and ends by putting the new record beside them.
# With that record they are moved into place, by this run or the next; without it, thrown away.
STAGE = ".eigenfaces-sorting"
# Kept round a face that is cut out, as a share of its width. More could take in a neighbour.
CUT_MARGIN = 0.2
# Pictures of each earlier group that new faces are compared with. More are surer and slower.
CONSULTED = 20


@dataclass(frozen=True)
class Member:
    """A face in a group: its picture, and where it is in it.

    Attributes:
        hashes: the digest of the picture's pixels, and its `file_stamp`.
        in_company: whether the picture shows other faces too.
    """

    image: Path
    box: Box
    hashes: tuple[str, str] = field(repr=False)
    in_company: bool = field(repr=False)


@contextmanager
def output_in(folder: Path) -> Iterator["Output"]:
    """Yield an output once no other run is using it, with any killed run's work finished or undone.

    The folder must be new, empty, or an earlier output. A thread may enter this again.
    """
    new = [place for place in (folder, *folder.parents) if not place.exists()]
    try:
        with reported(folder, InputError):
            folder.mkdir(parents=True, exist_ok=True)
        with locked(folder / RECORD, InputError, called=folder):
            _clear_stage(folder)
            yield Output(folder)
    finally:
        with suppress(OSError):
            for place in new:
                place.rmdir()  # Fails unless it is still empty.


class Output:
    """A folder of sorted photos, as `output_in` gives it.

    Attributes:
        had: the digests and file stamps of the pictures that it has had.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self.had = folder, set[str]()
        if not (record := folder / RECORD).is_file():
            if any(RECORD not in path.name for path in folder.iterdir()):  # Our lock is there.
                raise InputError(f"{folder} is not empty: name a new folder")
        elif any(path.is_dir() for path in folder.iterdir()):
            self.had = set(record.read_text("ascii", "replace").split())

    def samples(self, workers: Workers) -> dict[str, list[Detections]]:
        """Return the faces in up to `CONSULTED` pictures of each sub-folder."""
        names = [p.name for p in self.folder.iterdir() if p.is_dir()] if self.had else []
        samples: dict[str, list[Detections]] = {name: [] for name in sorted(names, key=natural)}
        photos = []
        for name in samples:
            files = [item for item in image_files(self.folder / name) if isinstance(item, Path)]
            photos += [Photo(name, "", file) for file in files[:: len(files) // CONSULTED + 1]]
        for photo, found in (detect(photos, False, workers) if photos else {}).items():
            samples[photo.name].append(found)
        return samples

    def sub_folders_of(
        self, model: Model, samples: Mapping[str, Sequence[Detections]]
    ) -> dict[str, str]:
        """Return the sub-folder of each of a model's people who has one, however it is spelt.

        If the model was trained on this output, either side may have been renamed since. A person's
        sub-folder is then the one that holds their photos.
        """
        spelt = {loosely(place): place for place in samples if place not in model.people}
        unfiled = (name for name in model.people if name not in samples)
        places = {n: spelt[key] for n in unfiled if (key := loosely(file_name(n))) in spelt}
        if model.gallery.origin.folder == os.path.realpath(self.folder):
            owners = {enrolled.digest: enrolled.name for enrolled in model.gallery}
            # Of a merged person's sub-folders, the last one wins, so theirs by name comes last.
            for place in sorted(samples, key=model.people.__contains__):
                known = Counter(owners[f.digest] for f in samples[place] if f.digest in owners)
                places |= {name: place for name, n in known.items() if 2 * n > known.total()}
        return places

    def add(
        self, groups: Mapping[str, Sequence[Member]], passed_over: Set[str], workers: Workers
    ) -> None:
        """Copy the members into their groups' sub-folders: all of them, or none.

        `passed_over` are the stamps of other files that need not be read again.
        """
        pictures: dict[Path, list[tuple[Path, Member]]] = defaultdict(list)
        stage = self.folder / STAGE
        for name, members in zip(self._places(list(groups)), groups.values(), strict=True):
            for member in members:
                pictures[member.image].append((stage / name, member))
        if not (pictures or (self.had and passed_over)):
            return
        crowds = [[m for _, m in own] for own in pictures.values() if own[0][1].in_company]
        cuts = workers.map("Cutting out faces", _cut_block, crowds, block=2)
        try:
            for place in {stage, *(place for own in pictures.values() for place, _ in own)}:
                place.mkdir(parents=True, exist_ok=True)
            for image, own in pictures.items():
                if own[0][1].in_company:
                    for (place, _), cut in zip(own, next(cuts), strict=True):
                        write_new(place, f"{image.stem}.png", cut)
                else:
                    copy_into(own[0][0], image)
            had = self.had.union(passed_over, *(own[0][1].hashes for own in pictures.values()))
            with replacing(stage / RECORD, InputError) as file:
                if (self.folder / RECORD).exists():
                    copy_permissions(self.folder / RECORD, file.fileno())
                file.write("".join(f"{line}\n" for line in sorted(had)).encode())
        finally:
            _clear_stage(self.folder)

    def _places(self, names: list[str]) -> Iterator[str]:
        """Yield a sub-folder for each name. Two that a file system would confuse are kept apart."""
        existing = set(os.listdir(self.folder)) if self.had else set()  # noqa: PTH208
        taken = set[str]()
        for name in names:
            place = name if name in existing else file_name(name)
            while place.casefold() in taken:
                place += "+"
            taken.add(place.casefold())
            yield place


def file_stamp(file: Path) -> str:
    """Return a hash of where a file is, its size and its dates, which any change to it alters."""
    try:
        status = file.stat()
    except OSError:  # Reading it will fail too, and say why.
        return ""
    facts = (str(file.absolute()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]


def copy_into(folder: Path, image: Path) -> Path:
    """Copy a picture privately, with its dates, under its own name or the nearest that is free."""
    copy, times = write_new(folder, image.name, image.read_bytes()), image.stat()
    os.utime(copy, ns=(times.st_atime_ns, times.st_mtime_ns))
    return copy


def _clear_stage(folder: Path) -> None:
    """Move a whole run's copies into place, or discard a broken run's. It can be done again."""
    stage = folder / STAGE
    with reported(folder, InputError):
        if (stage / RECORD).exists():
            for file in sorted(stage.glob("*/*")):
                (place := folder / file.parent.name).mkdir(exist_ok=True)
                free = (place / name for name in numbered(file.name))
                shutil.move(file, next(path for path in free if not os.path.lexists(path)))
            (stage / RECORD).replace(folder / RECORD)
        if stage.exists():
            shutil.rmtree(stage)


def _cut_block(crowds: list[list[Member]]) -> Iterator[list[bytes]]:
    """Decode each picture once, and yield its members' faces as PNG files."""
    for members in crowds:
        picture, cuts = read_picture(members[0].image, "RGB"), []
        for member in members:
            box = np.array(member.box) * picture.image.width / picture.size[0]
            edges = box + CUT_MARGIN * (box[2] - box[0]) * np.array([-1, -1, 1, 1])
            cut = picture.image.crop(tuple(edges.clip(0, picture.image.size * 2).round().tolist()))
            cut.save(file := io.BytesIO(), "PNG", compress_level=1)
            cuts.append(file.getvalue())
        yield cuts
