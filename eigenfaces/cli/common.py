"""Options and output that several commands share."""

import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import click
from click.core import ParameterSource

import eigenfaces
from eigenfaces.support.blas import thread_variables
from eigenfaces.support.cpus import JOBS_VARIABLE, cores, machine_cores
from eigenfaces.support.text import counted, printable, some
from eigenfaces.support.workers import Workers

if TYPE_CHECKING:
    from eigenfaces.loader.folders import Skip
    from eigenfaces.methods import Method
    from eigenfaces.model.model import Model

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path, readable=False)
# Work that ends sooner than this shows no bar.
PROGRESS_AFTER_SECONDS = 0.5
# A stronger method is suggested when this share of faces get no name, if that is at least so many.
MANY_UNNAMED, FEWEST_UNNAMED = 0.25, 10

model_option = click.option(
    "--model",
    "model_path",
    type=PATH,
    metavar="FILE",
    default="eigenfaces.npz",
    envvar="EIGENFACES_MODEL",
    show_default=True,
    show_envvar=True,
    help="The model file.",
)
SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)
strictness_option = click.option(
    "--false-match-rate",
    type=SHARE,
    metavar="SHARE",
    help="The share of strangers that may pass, in place of the model's or the default.",
)
min_face_option = click.option(
    "--min-face",
    type=click.IntRange(min=1),
    metavar="PIXELS",
    help="Look only for faces at least this wide, which is faster.",
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on this Dask cluster (the 'dask' extra)."
)


def optional_model(model_path: Path) -> "Model | None":
    """Load `--model`. Only the default file may be missing: one that the user named must open."""
    source = click.get_current_context().get_parameter_source("model_path")
    named = source != ParameterSource.DEFAULT
    return eigenfaces.load(model_path) if named or model_path.exists() else None


def jobs_option(command: F) -> F:
    """Add `--jobs`, which bounds all that the command does. The command gets no argument."""

    @wraps(command)
    def bounded(*arguments: Any, jobs: int | None, **options: Any) -> Any:
        with ExitStack() as stack:
            # Through the environment, it reaches every thread, and a BLAS that is loaded later.
            stack.enter_context(_environment({JOBS_VARIABLE: str(jobs)} if jobs else {}))
            if cores() < machine_cores():
                stack.enter_context(Workers().limited())
                stack.enter_context(_environment(thread_variables(cores())))
            return command(*arguments, **options)

    option = click.option(
        "--jobs",
        type=click.IntRange(min=1),
        metavar="N",
        envvar=JOBS_VARIABLE,
        show_envvar=True,
        help="Use at most N cores, not all.",
    )
    return cast(F, option(bounded))


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)


def format_option(*more: str) -> Callable[[F], F]:
    """Return `--format`, with `table`, `json` and any `more`."""
    choices = click.Choice(["table", "json", *more])
    return click.option(
        "--format", "form", type=choices, default="table", show_default=True, help="How to print."
    )


def say(text: str = "") -> None:
    """Print a line of results."""
    click.echo(printable(text))


def note(text: str) -> None:
    """Print a line that is not a result."""
    click.echo(printable(text), err=True)


def table(rows: Sequence[Sequence[object]], align: str, above: Sequence[int] = ()) -> list[int]:
    """Print rows in columns, and return their widths. `align` has a `<` or `>` for each.

    To continue a table, give the widths of the part `above`.
    """
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    widths = list(map(max, widths, above or widths))
    for row in cells:
        padded = (f"{c:{a}{w}}" for c, a, w in zip(row, align, widths, strict=True))
        click.echo("  ".join(padded).rstrip())
    return widths


def summary(model: "Model") -> str:
    """Return `3 people, 12 photos`."""
    people = counted(len(model.people), "person", "people")
    return f"{people}, {counted(len(model.gallery), 'photo')}"


def note_skipped(skipped: Iterable["Skip"], expected: Container[str] = ()) -> bool:
    """Name the files that were left out, and return whether any could not be read.

    Files that are not images share one line, and so do those with each of the `expected` reasons.
    """
    by_reason, failed = defaultdict(list), False
    for skip in skipped:
        failed |= skip.failed
        if skip.is_clutter or skip.reason in expected:
            by_reason[skip.reason].append(skip.label)
        else:
            note(f"Skipped {skip.label}: {skip.reason}")
    for reason, labels in by_reason.items():
        files = labels[0] if len(labels) == 1 else f"{len(labels):,} files ({some(labels)})"
        note(f"Skipped {files}: {reason}")
    return failed


@contextmanager
def working(scheduler: str | None = None, show: bool = True) -> Iterator[Workers]:
    """Yield workers whose progress shows on a terminal once the work has taken a while."""
    if not (show and sys.stderr.isatty()):
        yield Workers(scheduler)
        return
    start = time.monotonic()
    bars: list[Any] = []

    def progress(task: str, done: int, total: int | None) -> None:
        if time.monotonic() - start < PROGRESS_AFTER_SECONDS:
            return
        if not bars:
            bars.append(stack.enter_context(_bar()))
            bars[0].add_task(task)
        bars[0].update(bars[0].task_ids[0], description=task, completed=done, total=total)
        bars[0].refresh()

    with ExitStack() as stack:
        yield Workers(scheduler, progress)


def _bar() -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    # Refreshed by hand: a refreshing thread would make it unsafe to fork workers.
    return Progress(
        "{task.description}",
        BarColumn(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
    )


def suggest_stronger(method: "Method", trouble: str) -> None:
    """Say what went badly, and name the method that would do better, if there is one."""
    if method.stronger:
        note(f"{trouble}: `eigenfaces train --method {method.stronger}` misses fewer people.")


def note_unnamed(method: "Method", named: Sequence[bool], things: str) -> None:
    """Suggest a stronger method if many `things`, such as faces, got no name."""
    unnamed = named.count(False)
    if unnamed >= max(FEWEST_UNNAMED, MANY_UNNAMED * len(named)):
        suggest_stronger(method, f"{unnamed:,} of {len(named):,} {things} got no name")
