"""`eigenfaces watch`."""

import csv
import json
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path, PurePath

import click

import eigenfaces
from eigenfaces.cli import common
from eigenfaces.loader.video.sources import Source
from eigenfaces.support.text import spreadsheet_cell

# The signals that end a watch in good order: Ctrl-C, a service manager's, and a closed terminal's.
STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE", envvar="EIGENFACES_SOURCE")
@common.model_option
@common.format_option("csv")
@click.option(
    "--attendance",
    type=common.PATH,
    metavar="FILE.csv",
    help="Keep a row for every enrolled person here. An earlier sheet is added to, "
    "so name a new file for a new day.",
)
@click.option(
    "--unknown", type=common.PATH, metavar="DIR", help="Keep each unknown visit's best face here."
)
@click.option(
    "--annotate", type=common.PATH, metavar="FILE.mp4", help="Write the video with boxes and names."
)
@common.strictness_option
@common.min_face_option
@common.jobs_option
def watch(
    sources: tuple[str, ...],
    model_path: Path,
    form: str,
    attendance: Path | None,
    unknown: Path | None,
    annotate: Path | None,
    false_match_rate: float | None,
    min_face: int | None,
) -> None:
    """Say who arrives and leaves in a video (the 'video' extra).

    SOURCE is a file, a camera's number or device, or an RTSP, HTTP or HLS address;
    EIGENFACES_SOURCE can hold it instead. A live source is watched until Ctrl-C. The exit status is
    1 if a file is damaged, or an output could not be written.

    \b
    Example:
      eigenfaces watch door.mp4 --annotate marked.mp4
      eigenfaces watch 0 --attendance today.csv --unknown ./strangers
    """
    from eigenfaces.loader.video.opening import open_video
    from eigenfaces.model.latest import LatestModel
    from eigenfaces.tracking.attendance import Attendance
    from eigenfaces.tracking.portraits import UnknownFaces
    from eigenfaces.tracking.watching import ModelUpdates, steps

    if len(sources) > 1:  # Click's own message would quote the second, with any password in it.
        raise click.UsageError("give one source, in quotes if its name holds a space")
    if attendance and annotate and attendance.resolve() == annotate.resolve():
        raise click.UsageError("give --attendance and --annotate different files")
    source, latest = Source.of(sources[0]), LatestModel(model_path)
    model = latest.current().model or eigenfaces.load(model_path)
    tracker = eigenfaces.Tracker(model, false_match_rate=false_match_rate, min_face=min_face)
    updates, damage, named = ModelUpdates(tracker, latest), None, []

    def people() -> Sequence[str]:
        return tracker.model.recogniser.people if tracker.model else []

    with ExitStack() as stack:
        video = stack.enter_context(closing(open_video(source)))
        signals = stack.enter_context(_stop_signals())
        film = None
        if annotate:
            from eigenfaces.report.film import annotated_film

            film = stack.enter_context(annotated_film(annotate, source, video.live))
        strangers = unknown and UnknownFaces(unknown, PurePath(source.label).stem)
        if strangers:
            stack.callback(strangers.save)
        sheet = attendance and Attendance(attendance, video.identity, people(), video.live)
        if sheet:
            stack.callback(sheet.save)
        workers = stack.enter_context(common.working(show=not (video.live or sys.stdout.isatty())))
        if video.live:
            common.note(f"Watching {source.label}. Press Ctrl-C to stop.")
        show, shown_seconds = _PRINTERS[form](video.live), 0
        try:
            for step in steps(tracker, video, lambda: bool(signals), every_frame=bool(film)):
                if sheet:
                    sheet.take(step, people())
                if strangers:
                    strangers.take(step, tracker.open_tracks)
                for event in step.events:
                    named += [bool(event.name)] * (event.event == "leave")
                    show(event)
                if film:
                    film.take(step)
                if video.live:
                    updates.check()
                elif workers.progress and step.frame and round(step.frame.seconds) > shown_seconds:
                    shown_seconds = round(step.frame.seconds)
                    workers.progress("Watching", shown_seconds, round(video.duration or 0) or None)
        except eigenfaces.VideoError as error:
            damage = error  # Raised once the outputs hold all that could be read.
    if damage:
        raise damage
    if signals and not video.live:
        common.note(f"Stopped before the end of {source.label}.")
        sys.exit(128 + signals[0])
    if not named:
        common.note("Nobody was seen.")
    common.note_unnamed((tracker.model or model).settings.recipe, named, "visits")


@contextmanager
def _stop_signals() -> Iterator[list[int]]:
    """Yield the list of signals to stop, which the caller heeds between two frames.

    From the third on, they act as usual: the caller may be stuck.
    """
    received: list[int] = []
    before = {n: signal.getsignal(n) for n in STOPS if signal.getsignal(n) != signal.SIG_IGN}

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def note(number: int, frame: object) -> None:
        received.append(number)
        if len(received) == 2:  # `timeout` sends one to the process, and one to its group.
            restore()

    for number in before:
        signal.signal(number, note)
    try:
        yield received
    finally:
        restore()


Printer = Callable[["eigenfaces.Event"], None]


def _table(live: bool) -> Printer:
    width = 19 if live else 10

    def line(when: str, event: str, track: object, confidence: str, who: str) -> None:
        common.say(f"{when:<{width}}  {event:<6}  {track:>5}  {confidence:>10}  {who}")

    def show(event: "eigenfaces.Event") -> None:
        minutes, tenths = divmod(round(10 * event.seconds), 600)
        when = f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"
        when = f"{event.time:%Y-%m-%d %H:%M:%S}" if event.time else when
        confidence = f"{event.confidence:.1%}" if event.name else ""
        line(when, event.event, event.track, confidence, event.name or "unknown")

    line("time", "event", "track", "confidence", "who")
    return show


def _json(live: bool) -> Printer:
    return lambda event: click.echo(json.dumps(event.record()))


def _csv(live: bool) -> Printer:
    columns = ["event", "track", "status", "name", "confidence", "seconds", "time"]
    writer = csv.writer(sys.stdout, lineterminator="\n")

    def line(cells: list[object]) -> None:
        writer.writerow(cells)
        sys.stdout.flush()

    def show(event: "eigenfaces.Event") -> None:
        record = event.record() | {"name": event.name and spreadsheet_cell(event.name)}
        line([*(record[column] for column in columns), *event.box])

    line([*columns, "left", "top", "right", "bottom"])
    return show


_PRINTERS = {"table": _table, "json": _json, "csv": _csv}
