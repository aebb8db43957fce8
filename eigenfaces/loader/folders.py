"""Which images a folder holds, and the records of a photo and of a file left out."""

import os
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from eigenfaces.errors import InputError
from eigenfaces.loader.images import PICTURE_KINDS, ImageLike, is_image, not_a_picture
from eigenfaces.loader.junk import BIN_OR_CACHE, SYSTEM_NAME
from eigenfaces.loader.raw import RAW_SUFFIXES
from eigenfaces.support.names import natural

# Far deeper than albums go.
DEEPEST_FOLDER = 64
# Files that claim to be images are reported when they are not; others are judged by their bytes.
IMAGE_SUFFIXES = frozenset(
    f".{s}"
    for s in "avif bmp gif heic heif jfif jpeg jpg jxl pbm pgm png ppm tif tiff webp".split()  # noqa: SIM905
)
# The sub-folders into which photographers part a shoot's RAW files and its JPEGs.
FORMAT_FOLDER = re.compile(r"raws?|jpe?gs?|dng|nef|cr[23]|arw", re.I)
NOT_AN_IMAGE = "not an image"


@dataclass(frozen=True, eq=False)
class Photo:
    """A picture of a known person.

    Attributes:
        name: the person.
        label: how the picture is referred to: its path within the folder.
        source: where to read it.
        condition: the lighting or expression, if a labels file gave one.
    """

    name: str
    label: str
    source: ImageLike
    condition: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.source, PICTURE_KINDS):
            raise InputError(f"{self.label}: {not_a_picture(self.source)}")
        for text in (self.name, self.label, self.condition):
            if not isinstance(text, str):
                raise InputError(
                    f"a photo's name, label and condition are text, not {type(text).__name__}"
                )


@dataclass(frozen=True)
class Skip:
    """A file that was left out, and why. `failed` is set if it should have been readable."""

    label: str
    reason: str
    failed: bool = False

    @property
    def is_clutter(self) -> bool:
        """Whether the file never claimed to be a picture."""
        return self.reason == NOT_AN_IMAGE and not self.failed


def image_files(folder: Path) -> Iterator[Path | Skip]:
    """Yield the images under `folder` in natural order, and a `Skip` for everything else.

    Hidden and system files are passed over, and so is a RAW file beside the same shot in another
    format. Links are followed, except round in a circle.
    """

    def visit(place: Path, above: tuple[tuple[int, int], ...]) -> Iterator[Path | Skip]:
        try:
            info = place.stat()
            if not stat.S_ISDIR(info.st_mode):
                wanted = place.suffix.lower() in IMAGE_SUFFIXES or is_image(place)
                yield place if wanted else Skip(_label(place, folder), NOT_AN_IMAGE)
                return
            if (info.st_dev, info.st_ino) in above:
                yield Skip(_label(place, folder), "a link back to a folder that holds it")
                return
            if above and BIN_OR_CACHE.fullmatch(place.name):
                yield Skip(_label(place, folder), "a folder of deleted photos or of thumbnails")
                return
            if len(above) > DEEPEST_FOLDER:
                raise InputError(f"{folder} nests folders past the limit of {DEEPEST_FOLDER} deep")
            names = sorted(os.listdir(place), key=natural)  # noqa: PTH208 (a string is leaner)
        except OSError as error:
            yield Skip(_label(place, folder), error.strerror or str(error), failed=True)
            return
        for name in names:
            if not SYSTEM_NAME.fullmatch(name):
                yield from visit(place / name, (*above, (info.st_dev, info.st_ino)))

    require_folder(folder)
    return _without_raw_twins(list(visit(folder, ())))


def _without_raw_twins(found: list[Path | Skip]) -> Iterator[Path | Skip]:
    files = [item for item in found if isinstance(item, Path)]
    raw = {file for file in files if file.suffix.lower() in RAW_SUFFIXES}
    developed = {_shot(file) for file in files if file not in raw} if raw else set()
    return (i for i in found if not (isinstance(i, Path) and i in raw and _shot(i) in developed))


def _shot(file: Path) -> tuple[Path, str]:
    """Return what the files of one exposure share. Pixel phones add `.RAW-01.COVER` and so on."""
    shoot = file.parent.parent if FORMAT_FOLDER.fullmatch(file.parent.name) else file.parent
    return shoot, file.stem.lower().partition(".raw-")[0]


def require_folder(folder: Path) -> None:
    """Refuse a path that is not a folder."""
    if not folder.is_dir():
        raise InputError(
            f"{folder} " + ("is not a folder" if folder.exists() else "does not exist")
        )


def require_empty(folder: Path) -> None:
    """Refuse a folder that holds anything, so that new files cannot mix with old ones."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty: name a new folder")


def _label(path: Path, folder: Path) -> str:
    return path.relative_to(folder).as_posix()
