"""`eigenfaces find`."""

import json
import os
import sys
from pathlib import Path

import click

import eigenfaces
from eigenfaces.cli import common
from eigenfaces.loader.folders import IMAGE_SUFFIXES, require_folder
from eigenfaces.methods import DEFAULT_METHOD, METHODS, MethodName
from eigenfaces.support.text import counted


@click.command()
@click.argument("who", metavar="NAME_OR_PHOTO")
@click.argument("folder", type=common.PATH)
@common.model_option
@click.option("-o", "--output", type=common.PATH, metavar="DIR", help="Copy the pictures here.")
@click.option(
    "--method",
    type=click.Choice([name for name, row in METHODS.items() if row.without_gallery is row]),
    help="How to compare with a photo. By default as the model does, if there is one.",
)
@click.option(
    "--face", type=click.IntRange(min=1), metavar="N", help="Which face of a group photo to find."
)
@common.strictness_option
@click.option("-0", "--null", is_flag=True, help="End each path with a zero byte, for xargs -0.")
@common.format_option()
@common.jobs_option
def find(
    who: str,
    folder: Path,
    model_path: Path,
    output: Path | None,
    method: MethodName | None,
    face: int | None,
    false_match_rate: float | None,
    null: bool,
    form: str,
) -> None:
    """List the pictures that show a person, the best first.

    Give a name that the model knows, or a photo, which needs no model. With a photo, at most about
    one other face in a thousand passes for it.

    \b
    Example:
      eigenfaces find s5 ./probes
      eigenfaces find probe.png ./probes -o ./found
    """
    is_photo = os.path.isfile(who) or Path(who).suffix.lower() in IMAGE_SUFFIXES  # noqa: PTH113
    if not is_photo and (method or face):
        raise click.UsageError(f"--method and --face go with a photo, and there is no file {who}")
    require_folder(folder)
    with common.working() as workers:
        if is_photo:
            if method is None and (model := common.optional_model(model_path)):
                method = model.settings.method
            found = eigenfaces.find_photo(
                who,
                folder,
                workers,
                method=method or DEFAULT_METHOD,
                face=face,
                false_match_rate=false_match_rate,
                except_in=output,
            )
        else:
            model = eigenfaces.load(model_path)
            found = eigenfaces.find_name(
                who, folder, model, workers, false_match_rate=false_match_rate, except_in=output
            )
    failed = common.note_skipped(found.skipped)
    if output and found.hits:
        found.copy_to(output)
    for hit in found.hits:
        if form == "json":
            click.echo(json.dumps(vars(hit) | {"image": str(hit.image), "box": hit.box._asdict()}))
        elif sys.stdout.isatty():
            common.say(str(hit.image))
        else:  # A pipe needs the very bytes that open the file.
            click.echo(os.fsencode(hit.image) + (b"\0" if null else b"\n"), nl=False)
    copied = f", and copied them to {output}" if output and found.hits else ""
    common.note(f"Found {len(found.hits):,} of {counted(found.searched, 'picture')}{copied}.")
    sys.exit(int(failed))
