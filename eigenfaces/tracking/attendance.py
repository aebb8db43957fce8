"""Attendance: a row for every enrolled person, with when and for how long they were in view.

The sheet is the only record. Each save adds what was seen since the last to what the file holds,
under its lock, so a restart or a second camera adds to the same sheet.
"""

import logging
import math
import re
import time
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from pathlib import Path

from eigenfaces.errors import InputError
from eigenfaces.support.files import locked
from eigenfaces.support.names import loosely
from eigenfaces.support.text import counted, spreadsheet_cell
from eigenfaces.tracking.sheets import Row, Sheet, number, read_sheet, write_sheet
from eigenfaces.tracking.watching import Step

# The seconds between saves, which is the most that a crash can lose. Shorter writes more often.
SAVE_EVERY = 2.0
# The sources that a row lists, the latest last. More would overflow a spreadsheet's cell.
REMEMBERED_SOURCES = 400

# An entry of a `sources` cell: a live source, or a recording and how far it has been counted.
_SOURCE = re.compile(r"(?P<name>.*?)(?: to (?P<seconds>\d+\.\d+) s)?", re.DOTALL)
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")

_log = logging.getLogger(__name__)


@dataclass
class _Presence:
    """What has been seen of one person, and not yet saved."""

    first: str
    last: str = ""
    seconds: float = 0


class Attendance:
    """Keeps a sheet up to date from one source.

    Args:
        path: the sheet. Any other file there is refused.
        source: what to call the source. A recording is taken up for each person where it was left,
            so that watching it twice counts nobody twice.
        people: who is enrolled.
        live: whether the source is, so that times are the clock's.
    """

    def __init__(self, path: Path, source: str, people: Collection[str], live: bool) -> None:
        self._path, self._people, self._live = path, people, live
        self._source = spreadsheet_cell(source.replace("|", "/").strip())
        # Both are keyed by a name as its cell has it.
        self._unsaved: dict[str, _Presence] = {}
        self._counted_until: dict[str, float] = {}
        self._failing, self._last_try = False, -math.inf
        rows = self.save()
        names = {loosely(cell): cell for cell in map(spreadsheet_cell, people)}
        for row in rows:
            if (seconds := _sources(row).get(self._source)) is not None:
                self._counted_until[names.get(loosely(row["name"]), row["name"])] = seconds
        if live and (earlier := sum(map(_is_of_an_earlier_day, rows))):
            _log.warning(
                "%s has %s from an earlier day, and is added to. For a new day, name a new file.",
                path,
                counted(earlier, "person", "people"),
            )

    def take(self, step: Step, people: Collection[str]) -> None:
        """Count the people in a frame. Newcomers are saved at once; a failed save is retried."""
        seen_before = len(self._counted_until)
        for event in step.events:  # A time-lapse's first frame is settled only by its second.
            earlier = step.frame and event.seconds < step.frame.seconds
            if event.name and event.event == "arrive" and earlier:
                self._count(spreadsheet_cell(event.name), event.seconds, event.seconds, event.time)
        for face in step.faces or []:
            if face.name and step.frame:
                name = spreadsheet_cell(face.name)
                self._count(name, face.since, step.frame.seconds, step.frame.time)
        news = people != self._people or len(self._counted_until) > seen_before
        self._people, waiting = people, self._unsaved or self._failing
        if news or (waiting and time.monotonic() - self._last_try >= SAVE_EVERY):
            try:
                self.save()
                self._failing = False
            except InputError as error:  # Windows lets nobody replace a file that Excel has open.
                if not self._failing:
                    _log.warning("%s; trying again until it works.", error)
                self._failing = True

    def save(self) -> list[Row]:
        """Add what is unsaved to the file, and return its rows."""
        self._last_try = time.monotonic()
        with locked(self._path, InputError):
            sheet = read_sheet(self._path)
            rows = self._merged(sheet)
            write_sheet(self._path, replace(sheet, rows=rows))
        self._unsaved = {}
        return rows

    def _count(self, name: str, since: float, seconds: float, clock: datetime | None) -> None:
        """Count a person's time in view from `since` to `seconds`, which is now."""

        def when(moment: float) -> str:
            if clock is None:
                return f"{moment:.2f}"
            return (clock - timedelta(seconds=seconds - moment)).isoformat(timespec="seconds")

        # Rounded as in the sheet, so that a frame that has been counted is known again.
        now, counted_until = round(seconds, 2), self._counted_until.get(name, -math.inf)
        if now > counted_until:
            since = min(max(since, counted_until), now)
            presence = self._unsaved.setdefault(name, _Presence(when(since)))
            presence.last, presence.seconds = when(now), presence.seconds + now - since
            self._counted_until[name] = now

    def _merged(self, sheet: Sheet) -> list[Row]:
        """Everybody enrolled gets a row. Others keep theirs if anything is written in it."""
        enrolled = dict.fromkeys([*map(spreadsheet_cell, self._people), *self._unsaved])
        absent = dict.fromkeys(sheet.columns, "") | {"status": "absent", "seconds_in_view": "0"}
        rows = [r for r in sheet.rows if r["name"] in enrolled or r != absent | {"name": r["name"]}]
        listed = {loosely(row["name"]): row for row in reversed(rows)}
        added = {n: absent | {"name": n} for n in enrolled if loosely(n) not in listed}
        for name, presence in self._unsaved.items():
            row = listed.get(loosely(name)) or added[name]
            total = (number(row["seconds_in_view"]) or 0) + presence.seconds
            row["status"], row["seconds_in_view"] = "present", f"{total:.2f}"
            row["first_seen"], row["last_seen"] = row["first_seen"] or presence.first, presence.last
            reached = None if self._live else self._counted_until[name]
            sources = list((_sources(row) | {self._source: reached}).items())
            row["sources"] = " | ".join(
                source if seconds is None else f"{source} to {seconds:.2f} s"
                for source, seconds in sources[-REMEMBERED_SOURCES:]
            )
        return [*rows, *added.values()]


def _sources(row: Row) -> dict[str, float | None]:
    """Return where a person was seen, with the seconds to which each recording has been counted."""
    entries = (_SOURCE.fullmatch(text.strip()) for text in row["sources"].split("|") if text)
    return {e["name"]: float(e["seconds"]) if e["seconds"] else None for e in entries if e}


def _is_of_an_earlier_day(row: Row) -> bool:
    day = _ISO_DAY.match(row["first_seen"])
    return bool(day and day[0] < date.today().isoformat())
