"""`eigenfaces identify`."""

import csv
import json
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

import eigenfaces
from eigenfaces.cli import common
from eigenfaces.support.text import distance_text, spreadsheet_cell

if TYPE_CHECKING:
    from eigenfaces import Answer

# The table's columns are lined up over this many answers, or as many as come in these seconds.
# More keep the columns straighter, and the user waiting.
PAGE, PAGE_SECONDS = 200, 2
ALIGNMENT = "<<><"
# The table shows the confidence of an unknown face's nearest person from this value up.
NEAR_MISS = 0.3


@click.command()
@click.argument("images", nargs=-1, required=True, metavar="IMAGE_OR_FOLDER...")
@common.model_option
@click.option(
    "--top",
    type=click.IntRange(min=1),
    metavar="N",
    default=3,
    show_default=True,
    help="How many of the nearest people to list.",
)
@common.strictness_option
@click.option(
    "--threshold",
    type=click.FloatRange(min=0),
    metavar="DISTANCE",
    help="Or, the greatest printed distance that is a match. The model's own threshold, which "
    "under classic and fisher also counts the distance from face space, is then not used.",
)
@common.min_face_option
@common.format_option("csv")
@click.option(
    "--annotate", type=common.PATH, metavar="DIR", help="Write pictures with boxes and names here."
)
@common.scheduler_option
@common.jobs_option
def identify(
    images: tuple[str, ...],
    model_path: Path,
    top: int,
    false_match_rate: float | None,
    threshold: float | None,
    min_face: int | None,
    form: str,
    annotate: Path | None,
    scheduler: str | None,
) -> None:
    """Say whose faces are in pictures.

    Each face gets a name or "unknown", a confidence, and the nearest people by squared score
    distance. The exit status is 1 if a picture could not be read. For a video, see `watch`.

    \b
    Example:
      eigenfaces identify probe.png
      eigenfaces identify ./probes --format csv --annotate ./marked
    """
    if threshold is not None and false_match_rate is not None:
        raise click.UsageError("give --threshold or --false-match-rate, not both")
    model, failed, named = eigenfaces.load(model_path), False, []

    def noting_errors(answers: Iterable["Answer"]) -> Iterator["Answer"]:
        nonlocal failed
        for answer in answers:
            if answer.status == "error":
                failed = True
                if form != "table":
                    common.note(f"{answer.image}: {answer.error}")
            elif answer.candidates:
                named.append(bool(answer))
            yield answer

    with common.working(scheduler, show=not sys.stdout.isatty()) as workers:
        answers = noting_errors(
            model.identify_all(
                images,
                top,
                threshold,
                workers,
                false_match_rate=false_match_rate,
                min_face=min_face,
            )
        )
        if annotate:
            from eigenfaces.report.annotation import annotating

            answers = annotating(answers, annotate, images)
        if form == "json":
            for answer in answers:
                click.echo(json.dumps(answer.record()))
        elif form == "csv":
            _print_csv(answers, min(top, len(model.people)))
        else:
            _print_table(answers)
    common.note_unnamed(model.settings.recipe, named, "faces")
    sys.exit(int(failed))


def _print_table(answers: Iterator["Answer"]) -> None:
    rows = [("image", "answer", "confidence", "nearest (distance)")]
    widths: list[int] = []
    printed = time.monotonic()
    for answer in answers:
        rows.append(_row(answer))
        if len(rows) > PAGE or time.monotonic() - printed > PAGE_SECONDS:
            widths = common.table(rows, ALIGNMENT, widths)
            rows, printed = [], time.monotonic()
    if rows:
        common.table(rows, ALIGNMENT, widths)


def _row(answer: "Answer") -> tuple[str, str, str, str]:
    confidence = "" if answer.confidence is None else f"{answer.confidence:.1%}"
    if answer.status == "unknown":  # The confidence is in the nearest person, not in "unknown".
        near = (answer.confidence or 0) >= NEAR_MISS
        confidence = f"{answer.candidates[0].name}? {confidence}" if near else ""
    nearest = ", ".join(f"{c.name} ({distance_text(c.distance)})" for c in answer.candidates)
    verdict = answer.name or answer.status.replace("_", " ")
    return answer.image, verdict, confidence, answer.error or nearest


def _print_csv(answers: Iterator["Answer"], top: int) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    ranked = [f"{c}_{i + 1}" for i in range(top) for c in ("candidate", "distance", "photo")]
    box = ["left", "top", "right", "bottom"]
    writer.writerow(["image", "status", "name", "confidence", *box, *ranked, "error"])
    for answer in answers:
        candidates = [value for c in answer.candidates for value in (c.name, c.distance, c.photo)]
        row = [answer.image, answer.status, answer.name, answer.confidence]
        row += [*(answer.box or [""] * len(box)), *(candidates or [""] * len(ranked)), answer.error]
        writer.writerow([spreadsheet_cell(c) if isinstance(c, str) else c for c in row])
    sys.stdout.flush()
