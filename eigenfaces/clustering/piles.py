"""Sorting a folder of unlabelled photos by person."""

from collections import defaultdict
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from eigenfaces.clustering.grouping import group_faces, grouping_method
from eigenfaces.clustering.output import Member, Output, file_stamp, output_in
from eigenfaces.errors import InputError
from eigenfaces.gallery.reading import ILLEGIBLE, NO_FACE, Detections, detect
from eigenfaces.loader.folders import Photo, Skip, image_files
from eigenfaces.loader.inputs import PathLike
from eigenfaces.methods import MethodName
from eigenfaces.model.model import Model
from eigenfaces.support.workers import LOCAL, Workers


@dataclass(frozen=True)
class Clusters:
    """Groups by name, and the files that gave no face.

    Attributes:
        sorted_before: how many pictures were left out because the earlier output has had them.
        earlier: the output whose groups these add to, if any.
        passed_over: the `file_stamp` of each picture that gave no member, and need not be read
            again.
        new: the groups that are neither a model's people nor in the earlier output.
        earlier_had: what the earlier output had had when these groups were made to fit it.
    """

    groups: dict[str, list[Member]]
    skipped: list[Skip]
    sorted_before: int = 0
    earlier: Path | None = None
    passed_over: frozenset[str] = field(default=frozenset(), repr=False)
    new: frozenset[str] = field(default=frozenset(), repr=False)
    earlier_had: frozenset[str] = field(default=frozenset(), repr=False)

    def copy_to(self, folder: PathLike, workers: Workers = LOCAL) -> None:
        """Copy each group's pictures into its own sub-folder.

        The folder is new, empty, or the `earlier` one. From a picture with several faces only the
        member's is cut, so that it is the one learned. The copies are private. If one cannot be
        written, the folder is left as it was.
        """
        with output_in(Path(folder)) as output:
            if output.had and output.folder.resolve() != self.earlier:
                raise InputError(f"{folder} is not empty: give it to `cluster` as `earlier`")
            if output.had and output.had != self.earlier_had:
                raise InputError(f"{folder} has been added to since: `cluster` the photos again")
            output.add(self.groups, self.passed_over, workers)


def cluster(
    folder: PathLike,
    workers: Workers = LOCAL,
    *,
    method: MethodName | None = None,
    model: Model | None = None,
    earlier: PathLike | None = None,
) -> Clusters:
    """Group every face under a folder by person. It splits a person sooner than mix two.

    The people of a `model` come out under their names. `earlier` is a folder that `copy_to` wrote:
    its pictures are left out, and new faces join its groups, whatever they are called by now.
    A person of the model who has a sub-folder there comes out under that sub-folder's name.
    """
    grouping_method(method, model)
    with nullcontext() if earlier is None else output_in(Path(earlier)) as output:
        return _cluster(Path(folder), workers, method, model, output)


def _cluster(
    folder: Path,
    workers: Workers,
    method: MethodName | None,
    model: Model | None,
    output: Output | None,
) -> Clusters:
    paths, skipped = pictures_under(folder, output.folder if output else None)
    had = output.had if output else set()
    stamps = {str(path): file_stamp(path) for path in paths}
    photos = [Photo("", str(path), path) for path in paths if stamps[str(path)] not in had]
    sorted_before, passed_over = len(paths) - len(photos), set()
    # Copies of a picture are grouped once: they would pass for a very consistent person.
    pictures, copies = {}, defaultdict(list)
    for photo, found in (detect(photos, False, workers) if photos else {}).items():
        if found.digest in had:
            sorted_before += 1
        elif reason := why_ungroupable(found):
            skipped.append(Skip(photo.label, reason, failed=found.error is not None))
        else:
            pictures[found.digest] = found.faces
            copies[found.digest].append(photo.label)
        if found.error is None and found.digest not in pictures:
            passed_over.add(stamps[photo.label])
    samples = output.samples(workers) if output and pictures else {}
    settled = {
        name: [face for found in sample for face in found.faces[:1] if face.legible]
        for name, sample in samples.items()
    }
    filed_as = output.sub_folders_of(model, samples) if output and model else None
    groups = {
        name: [
            Member(
                Path(path),
                pictures[digest][place].box,
                hashes=(digest, stamps[path]),
                in_company=len(pictures[digest]) > 1,
            )
            for digest, place in keys
            for path in copies[digest]
        ]
        for name, keys in group_faces(pictures, method, model, workers, settled, filed_as).items()
    }
    continued = output.folder.resolve() if output else None
    new = frozenset(groups.keys() - settled.keys() - set(model.people if model else ()))
    return Clusters(
        groups, skipped, sorted_before, continued, frozenset(passed_over), new, frozenset(had)
    )


def why_ungroupable(found: Detections) -> str | None:
    """Say why a picture gives no face to group, or return None if it gives one."""
    if any(face.legible for face in found.faces):
        return None
    return found.error or (ILLEGIBLE if found.faces else NO_FACE)


def pictures_under(folder: Path, except_in: PathLike | None) -> tuple[list[Path], list[Skip]]:
    """List a folder's pictures, less any in an output folder that lies inside it."""
    listed = list(image_files(folder))
    paths = [item for item in listed if isinstance(item, Path)]
    if except_in is not None:
        root, output = folder.resolve(), Path(except_in).resolve()
        if output == root:
            raise InputError(f"{folder} cannot be its own output: name another folder")
        if output.is_relative_to(root):
            inner = folder / output.relative_to(root)
            paths = [path for path in paths if not path.is_relative_to(inner)]
    if not paths:
        raise InputError(f"no images in {folder}")
    skips = (item for item in listed if isinstance(item, Skip))
    return paths, [replace(skip, label=str(folder / skip.label)) for skip in skips]
