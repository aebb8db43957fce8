"""`eigenfaces cluster`."""

import json
import sys
from contextlib import nullcontext
from itertools import takewhile
from pathlib import Path

import click

import eigenfaces
from eigenfaces.cli import common
from eigenfaces.clustering.grouping import grouping_method
from eigenfaces.clustering.output import Member, output_in
from eigenfaces.gallery.reading import ILLEGIBLE, NO_FACE
from eigenfaces.methods import DEFAULT_METHOD, METHODS, Method, MethodName
from eigenfaces.support.text import counted, some

Groups = dict[str, list[Member]]

# The table lists groups of one face up to this many. Passers-by make thousands in a large pile.
SINGLES_LISTED = 10
# A stronger method is suggested when more than this share of the faces joined no other.
MANY_SINGLES = 0.25


@click.command()
@click.argument("folder", type=common.PATH)
@click.option(
    "-o",
    "--output",
    type=common.PATH,
    metavar="DIR",
    help="Copy each group into a folder here. An earlier output is added to.",
)
@click.option(
    "--method",
    type=click.Choice([name for name, row in METHODS.items() if not row.matches_pixels]),
    help="'deep' (the 'deep' extra) splits people less on everyday photos. "
    f"By default the model's, or {DEFAULT_METHOD}.",
)
@click.option(
    "--model",
    "model_path",
    type=common.PATH,
    metavar="FILE",
    help="Give this model's people their names, and group only the rest.",
)
@common.format_option()
@common.jobs_option
def cluster(
    folder: Path, output: Path | None, method: MethodName | None, model_path: Path | None, form: str
) -> None:
    """Group unlabelled photos by person.

    The originals are never moved or changed. A person may be split over several groups: merge and
    rename the folders, delete those of strangers, then train on them.

    \b
    Example:
      eigenfaces cluster ./probes -o ./sorted
    """
    model = eigenfaces.load(model_path) if model_path else None
    with output_in(output) if output else nullcontext(), common.working() as workers:
        found = eigenfaces.cluster(folder, workers, method=method, model=model, earlier=output)
        failed = common.note_skipped(found.skipped, expected=(NO_FACE, ILLEGIBLE))
        if output:
            found.copy_to(output, workers)
    alone = {name for name in found.new if len(found.groups[name]) == 1}
    if form == "json":
        _print_json(found.groups)
    elif found.groups:
        _print_table(found.groups, alone, folder)
    if found.sorted_before:
        before = counted(found.sorted_before, "picture")
        advice = "" if found.groups else "; to start afresh, name a new folder"
        common.note(f"Left out {before} that an earlier run has read{advice}.")
    copied = f" and copied them to {output}" if output and found.groups else ""
    common.note(f"Found {counted(len(found.groups), 'group')}{copied}.")
    _note_stronger_method(found.groups, len(alone), grouping_method(method, model))
    sys.exit(int(failed))


def _print_json(groups: Groups) -> None:
    for name, members in groups.items():
        for member in members:
            record = {"image": str(member.image), "group": name, "box": member.box._asdict()}
            click.echo(json.dumps(record))


def _print_table(groups: Groups, alone: set[str], folder: Path) -> None:
    """Print a line for each group, but only one for a long tail of faces that are `alone`."""
    names = list(groups)
    tail = list(takewhile(lambda name: name in alone, reversed(names)))
    folded = tail[::-1] if len(tail) > SINGLES_LISTED else []
    rows = [("group", "photos", "")]
    for name in names[: len(names) - len(folded)]:
        labels = [str(member.image.relative_to(folder)) for member in groups[name]]
        rows.append((name, str(len(labels)), some(labels)))
    if len(rows) > 1:
        common.table(rows, "<><")
    if folded:
        common.say(f"{folded[0]} to {folded[-1]} have one photo each; --format json lists them.")


def _note_stronger_method(groups: Groups, alone: int, method: Method) -> None:
    faces = sum(map(len, groups.values()))
    if method.stronger and alone > max(SINGLES_LISTED, MANY_SINGLES * faces):
        common.note(
            f"{alone:,} of {faces:,} faces joined no other: on everyday photos, "
            f"`--method {method.stronger}` into a new folder splits people less."
        )
