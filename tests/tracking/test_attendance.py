import csv
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eigenfaces import InputError
from eigenfaces.tracking import attendance
from eigenfaces.tracking.attendance import Attendance
from eigenfaces.tracking.watching import Step

NINE = datetime(2024, 5, 6, 9, tzinfo=UTC)
PEOPLE = ["Ada", "Zoë"]
HEADER = "name,status,first_seen,last_seen,seconds_in_view,sources"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "today.csv"


@pytest.fixture(autouse=True)
def saving_at_every_frame(monkeypatch):
    monkeypatch.setattr(attendance, "SAVE_EVERY", 0)


def see(sheet, name, since, seconds, people=PEOPLE):
    frame = SimpleNamespace(seconds=seconds, time=NINE + timedelta(seconds=seconds))
    face = SimpleNamespace(name=name, since=since)
    sheet.take(Step(frame, [face], []), people)


def rows(file, delimiter=","):
    lines = file.read_text("utf-8-sig").splitlines()
    return [list(row.values()) for row in csv.DictReader(lines, delimiter=delimiter)]


def test_two_cameras_add_to_one_sheet(file):
    front, back = (Attendance(file, name, PEOPLE, live=True) for name in ("front", "back"))
    for sheet, since, seconds in [(front, 1, 2), (front, 1, 5), (back, 60, 62), (front, 90, 91)]:
        see(sheet, "Zoë", since, seconds)
    times = ["2024-05-06T09:00:01+00:00", "2024-05-06T09:01:31+00:00"]
    assert rows(file) == [
        ["Ada", "absent", "", "", "0", ""],
        ["Zoë", "present", *times, "7.00", "front | back"],
    ]


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from(["a | b.mp4", "=c to 1.00 s"]), st.integers(1, 4))))
def test_recordings_are_counted_once_in_any_order_and_however_often_they_were_stopped(
    tmp_path_factory, runs
):
    file = tmp_path_factory.mktemp("sheet") / "today.csv"
    Attendance(file, "nothing", PEOPLE, live=False)
    for source, frames in runs:
        sheet = Attendance(file, source, PEOPLE, live=False)
        for i in range(frames):
            frame = SimpleNamespace(seconds=(i + 1) / 3, time=None)
            sheet.take(Step(frame, [SimpleNamespace(name="Ada", since=0)], []), PEOPLE)
    furthest = dict(sorted(runs)).values()
    assert float(rows(file)[0][4]) == pytest.approx(sum(round(n / 3, 2) for n in furthest))


def test_a_row_lists_only_the_latest_sources_but_counts_them_all(file, monkeypatch):
    monkeypatch.setattr(attendance, "REMEMBERED_SOURCES", 2)
    for name in "abc":
        see(Attendance(file, name, PEOPLE, live=True), "Ada", 1, 2)
    assert rows(file)[0][-2:] == ["3.00", "b | c"]


def test_a_newcomer_is_saved_at_once_and_the_rest_can_wait(file, monkeypatch):
    monkeypatch.setattr(attendance, "SAVE_EVERY", 3600)
    sheet = Attendance(file, "door", PEOPLE, live=True)
    see(sheet, "Ada", 0, 1)
    see(sheet, "Ada", 5, 6)
    assert rows(file)[0][4] == "1.00"
    assert sheet.save()[0]["seconds_in_view"] == "2.00"


def test_a_live_source_says_that_it_adds_to_an_earlier_day(file, caplog):
    see(Attendance(file, "door", PEOPLE, live=True), "Ada", 0, 1)
    Attendance(file, "door.mp4", PEOPLE, live=False)
    assert not caplog.records
    Attendance(file, "door", PEOPLE, live=True)
    assert "has 1 person from an earlier day" in caplog.text


def test_a_title_and_untitled_columns_are_kept(file):
    file.write_text(f"Class 4b,,,,,,,\n,,,,,,,\n{HEADER},,\nAda,ill,,,0,,x,y\n")
    Attendance(file, "door", ["Ada", "Bob"], live=True)
    assert file.read_text().splitlines() == [
        "Class 4b,,,,,,,",
        ",,,,,,,",
        f"{HEADER},,",
        "Ada,ill,,,0,,x,y",
        "Bob,absent,,,0,,,",
    ]


def test_the_rows_follow_the_model_but_keep_whoever_came(file):
    see(sheet := Attendance(file, "door", PEOPLE, live=True), "Ada", 0, 1)
    sheet.take(Step(None, None, []), ["Bob"])
    assert [row[:2] for row in rows(file)] == [["Ada", "present"], ["Bob", "absent"]]


def test_a_spreadsheets_changes_are_kept(file):
    header = HEADER.title().replace("_", " ").replace(",", "; ") + ";note"
    file.write_text(f"{header}\nada ;present;6.5.24 8:00;6.5.24 8:05;2,5;door;late\n", "utf-8-sig")
    see(Attendance(file, "door", PEOPLE, live=True), "Ada", 0, 1)
    assert rows(file, ";")[0][2:] == [
        "6.5.24 8:00",
        "2024-05-06T09:00:01+00:00",
        "3.50",
        "door",
        "late",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"name,grade\nAda,A\n", "lacks the columns status, first_seen"),
        (f"{HEADER}\nZoë,absent,,,0,\n".encode("cp1252"), "not UTF-8"),
        (f'{HEADER}\nAda,present,1,2,"1,234",door\n'.encode(), "line 2: '1,234' is not a number"),
        (f"{HEADER}\nAda,absent,,,0,,,more\n".encode(), "line 2: more cells"),
    ],
)
def test_what_cannot_be_added_to_is_left_alone(file, content, message):
    file.write_bytes(content)
    with pytest.raises(InputError, match=message):
        Attendance(file, "door", PEOPLE, live=True)
    assert file.read_bytes() == content


def test_nothing_is_lost_while_the_sheet_cannot_be_written(file, caplog):
    sheet = Attendance(file, "door", PEOPLE, live=True)
    file.unlink()
    file.mkdir()
    see(sheet, "Ada", 0, 1)
    see(sheet, "Ada", 0, 2)
    file.rmdir()
    see(sheet, "Zoë", 5, 6)
    assert [row[4] for row in rows(file)] == ["2.00", "1.00"]
    assert len(caplog.records) == 1
