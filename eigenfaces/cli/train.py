"""`eigenfaces train`."""

import sys
from collections import Counter
from collections.abc import Container
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import eigenfaces
from eigenfaces.cli import common, learning
from eigenfaces.support.text import counted, some

if TYPE_CHECKING:
    from eigenfaces.gallery.entries import Album, Gallery
    from eigenfaces.gallery.losses import Losses
    from eigenfaces.tasks import Trained


@click.command()
@click.argument("folder", type=common.PATH, required=False)
@common.model_option
@learning.settings_options
@learning.folder_options
@click.option("--fresh", is_flag=True, help="Forget the model's edits, added faces and settings.")
@click.option("--force", is_flag=True, help="Go on even if people or another file would be lost.")
@common.jobs_option
@common.scheduler_option
def train(
    folder: Path | None,
    model_path: Path,
    labels: Path | None,
    person_level: str | None,
    fresh: bool,
    force: bool,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Learn the faces in a folder.

    Each sub-folder is a person. In a flat folder, the person is the file's name less its counter
    (ada_01.jpg). Training again keeps what add, remove, rename and move did, and every option that
    is not given again. With no folder, the model's own faces are fitted under the new settings.

    \b
    Example:
      eigenfaces train ./faces
      eigenfaces train --method classic -k 50
    """
    given = learning.given_settings(options)
    if folder is None and (fresh or labels or person_level):
        raise click.UsageError("--fresh, --labels and --person-level need a FOLDER")
    with common.working(scheduler) as workers:
        trained = eigenfaces.train_file(
            model_path,
            folder,
            force=force,
            workers=workers,
            labels=labels,
            person_level=learning.person_level(person_level),
            fresh=fresh,
            **given,
        )
    model, failed = trained.model, common.note_skipped(trained.skipped)
    settings = model.settings
    if previous := trained.previous:
        _note_gains(trained, previous.gallery)
        _note_losses(trained.losses)
        _note_edits(trained)
        _note_settings(model, previous.settings, given, layout_given=bool(labels or person_level))
    learning.note_doubtful(model.doubtful)
    _note_stronger_method(model)
    if settings.k and model.space.k < settings.k:
        common.note(f"These faces span only {model.space.k} components, not {settings.k}.")
    common.say(
        f"Learned {common.summary(model)}: {settings.method}, "
        f"{counted(model.space.k, 'component')}, "
        f"{model.space.variance_shares.sum():.1%} of the variance."
    )
    common.say(f"Wrote {model_path}")
    sys.exit(int(failed))


def _note_stronger_method(model: "eigenfaces.Model") -> None:
    named, method = model.expected_named, model.settings.recipe
    if max(model.people.values()) == 1:
        common.suggest_stronger(method, "There is only one photo of each person")
    elif named is not None and named < 1 - common.MANY_UNNAMED:
        common.suggest_stronger(method, f"In trials, only {named:.0%} of photos got their name")


def _note_gains(trained: "Trained", old: "Gallery") -> None:
    """Say what the folder has brought since last time."""
    reading, gallery = trained.reading, trained.model.gallery
    if reading.reused:
        common.note(f"Reused {counted(reading.reused, 'unchanged file')}.")
    for was, now in reading.refiled.items():
        common.note(f"{was} is now {now}, as in the folder.")
    before = {reading.refiled.get(name, name) for name in old.people}
    if newcomers := [name for name in gallery.people if name not in before]:
        common.note(f"New to the model: {', '.join(newcomers)}.")
    # A new sub-folder that has the name of someone from `add` could be a namesake's.
    held = {(e.name, reading.upgraded.get(e.digest, e.digest)) for e in old}
    staying = {e.name for e in gallery if (e.name, e.digest) in held}
    albums = _learned_albums(gallery)
    if joined := [a.name for a, faces in albums if a.name in staying and not faces & held]:
        common.note(f"The folder's photos of {some(joined)} joined those already under that name.")


def _note_losses(losses: "Losses") -> None:
    if losses.people:
        common.note(f"Dropped from the model: {', '.join(losses.people)}.")
    if thinned := Counter(e.name for e in losses.faces if e.name not in losses.people):
        counts = ", ".join(f"{count} of {name}" for name, count in thinned.items())
        common.note(f"Dropped {counted(thinned.total(), 'photo')}: {counts}.")


def _note_edits(trained: "Trained") -> None:
    """Say how the gallery differs from what the folder alone would give."""
    reading, albums = trained.reading, _learned_albums(trained.model.gallery)
    if reading.kept_out:
        photos = counted(len(reading.kept_out), "removed photo")
        common.note(f"Kept out {photos} ({some(reading.kept_out)}); `add` brings one back.")
    renames = [f"{a.listed_as} is {a.name}" for a, _ in albums if a.listed_as != a.name]
    moves = [f"{label} is {name}" for label, name in reading.overruled.items()]
    if renames or moves:
        common.note(f"Kept your edits: {some(renames + moves)}.")


def _learned_albums(gallery: "Gallery") -> list[tuple["Album", set[tuple[str, str]]]]:
    """Return each album that has faces in the gallery, with each one's name and digest."""
    learned = {(enrolled.name, enrolled.digest) for enrolled in gallery}
    albums = ((a, {(a.name, digest) for digest in a.digests} & learned) for a in gallery.albums)
    return [(album, faces) for album, faces in albums if faces]


def _note_settings(
    model: "eigenfaces.Model", old: "eigenfaces.Settings", given: Container[str], layout_given: bool
) -> None:
    """Say which settings have changed, and which were carried over from last time."""
    usual, origin, kept = eigenfaces.Settings(), model.gallery.origin, []
    for key, now in vars(model.settings).items():
        option, was = key.replace("_", "-"), vars(old)[key]
        if was != now:
            common.note(f"Changed {option} from {was or 'the default'} to {now or 'the default'}.")
        elif key not in given and now != vars(usual)[key]:
            kept.append(f"{option} {now}")
    if not layout_given:
        layout = {"labels": origin.labels, "person-level": origin.person_level}
        kept += [f"{option} {value}" for option, value in layout.items() if value is not None]
    if kept:
        common.note(f"As last time: {', '.join(kept)}.")
