"""`eigenfaces verify`."""

import json
from pathlib import Path

import click

import eigenfaces
from eigenfaces.cli import common
from eigenfaces.methods import DEFAULT_METHOD, METHODS, MethodName
from eigenfaces.support.text import distance_text


@click.command()
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@common.model_option
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    help="As for train. A model of another method is then not used.",
)
@common.strictness_option
@common.format_option()
def verify(
    first: str,
    second: str,
    model_path: Path,
    method: MethodName | None,
    false_match_rate: float | None,
    form: str,
) -> None:
    """Say whether two pictures show the same person.

    Neither need be enrolled, and only classic and fisher need a model. Every face of a group photo
    is tried.

    \b
    Example:
      eigenfaces verify probe.png other.png
    """
    model = common.optional_model(model_path)
    if model and method in (None, model.settings.method):
        verdict = model.verify(first, second, false_match_rate)
    else:
        verdict = eigenfaces.verify(first, second, method or DEFAULT_METHOD, false_match_rate)
    for image, count, box in zip((first, second), verdict.faces, verdict.boxes, strict=True):
        if count > 1:
            place = f"x={(box.left + box.right) // 2} y={(box.top + box.bottom) // 2}"
            common.note(f"{image} shows {count} faces; the most alike is at {place}.")
    if form == "json":
        click.echo(json.dumps(verdict.record()))
    elif not (verdict.same or verdict.legible):
        common.say("cannot tell: a face is too small or too turned")
    else:
        doubt = "too close to call" if verdict.confidence > 0.5 else "different people"
        common.say(
            f"{'same person' if verdict.same else doubt}: "
            f"distance {distance_text(verdict.distance)}, "
            f"{verdict.confidence:.1%} likely to be one person"
        )
