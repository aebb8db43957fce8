import csv
import io
import json
import resource
import shutil
import stat
import sys
from itertools import islice
from pathlib import Path

import av
import numpy as np
import pytest
from clips import LEFT, MIDDLE, RIGHT, film, shot, story
from pictures import process
from PIL import Image

VISITS = [("arrive", "s5"), ("leave", "s5"), ("arrive", None), ("leave", None)]


@pytest.fixture(scope="module")
def stranger(people):
    return people[list(people)[-1]]


@pytest.fixture(scope="module")
def door(people, stranger, tmp_path_factory):
    """Half a second of nobody, two of s5, and a cut to two of a stranger in the same spot."""
    shots = [(0.5,), (2, (people["s5"][0], MIDDLE)), (2, (stranger[0], MIDDLE))]
    file = tmp_path_factory.mktemp("clips") / "door.mkv"
    return film(file, *(shot(*each, rate=30) for each in shots), rate=30)


@pytest.fixture(autouse=True)
def home(model, door, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("eigenfaces.npz")
    shutil.copy(door, "door.mkv")


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def sheet(file="today.csv"):
    return {row["name"]: row for row in csv.DictReader(Path(file).read_text().splitlines())}


def test_every_format_tells_the_same_story_and_nothing_is_kept(run, tmp_path):
    done = run("watch", "door.mkv", "--format", "json")
    told = records(done)
    assert (story(told), done.exit_code, done.stderr) == (VISITS, 0, "")
    assert " ".join(told[0]) == "event track status name confidence seconds time box"
    assert 0.5 < told[0]["seconds"] < 1.5
    assert [told[1]["seconds"], told[3]["seconds"]] == pytest.approx([2.5, 4.5], abs=0.15)
    rows = list(csv.DictReader(io.StringIO(run("watch", "door.mkv", "--format", "csv").stdout)))
    flat = [record | record["box"] for record in told]
    assert rows == [{k: "" if each[k] is None else str(each[k]) for k in rows[0]} for each in flat]
    lines = [line.split() for line in run("watch", "door.mkv").stdout.splitlines()[1:]]
    assert [(line[1], line[-1]) for line in lines] == [(e, n or "unknown") for e, n in VISITS]
    assert lines[1][0] == "0:00:02.4"
    assert {file.name for file in tmp_path.iterdir()} == {"eigenfaces.npz", "door.mkv"}


def test_attendance_lists_the_absent_and_adds_up_each_recording_once(run, model, people):
    film("later.mp4", shot(1, (people["s5"][1], LEFT), (people["s6"][0], RIGHT)))
    run("watch", "door.mkv", "--attendance", "today.csv")
    first = sheet()
    assert list(first) == list(model.people)
    assert [name for name, row in first.items() if row["status"] == "present"] == ["s5"]
    times = [float(first["s5"][key]) for key in ("first_seen", "last_seen", "seconds_in_view")]
    assert times == pytest.approx([0.65, 2.4, 1.75], abs=0.2)
    run("watch", "door.mkv", "--attendance", "today.csv")
    assert sheet() == first
    run("watch", "later.mp4", "--attendance", "today.csv")
    assert sheet()["s5"]["first_seen"] == first["s5"]["first_seen"]
    assert float(sheet()["s5"]["seconds_in_view"]) == pytest.approx(times[2] + 0.9)
    assert sheet()["s6"]["status"] == "present"


def test_a_name_is_no_formula_in_either_csv(run):
    run("rename", "s5", "=ada()")
    for _ in range(2):
        done = run("watch", "door.mkv", "--format", "csv", "--attendance", "today.csv")
    assert ",'=ada()," in done.stdout
    assert (len(sheet()), sheet()["'=ada()"]["status"]) == (8, "present")


def test_an_unknown_face_is_kept_ready_for_add(run, people, stranger):
    film("pair.mp4", shot(2, (people["s5"][0], 60), (stranger[0], 145)))
    run("watch", "pair.mp4", "--unknown", "new/faces")
    (kept,) = Path("new/faces").iterdir()
    assert stat.S_IMODE(kept.stat().st_mode) == 0o600
    assert [each["status"] for each in records(run("identify", kept, "--format", "json"))] == [
        "unknown"
    ]
    assert run("add", "ada", kept).exit_code == 0
    assert ("arrive", "ada") in story(records(run("watch", "door.mkv", "--format", "json")))


def test_the_annotated_video_has_every_frame_and_no_name_past_the_cut(run):
    plain = run("watch", "door.mkv", "--format", "json").stdout
    for _ in range(2):
        assert run("watch", "door.mkv", "--format=json", "--annotate", "out.mp4").stdout == plain
    with av.open("out.mp4") as container:
        frames = [(f.time, f.to_ndarray(format="rgb24")) for f in container.decode(video=0)]
    assert [time for time, _ in frames] == pytest.approx(np.arange(135) / 30, abs=0.002)
    tints = [pixels[..., 2].astype(int) - pixels[..., 0] for _, pixels in frames]
    blue = [i for i, tint in enumerate(tints) if (tint > 80).sum() > 200]
    assert blue == list(range(blue[0], blue[-1] + 1))
    assert blue[0] < 45 and 72 <= blue[-1] < 75
    assert (tints[-5] < -80).sum() > 200


@pytest.mark.parametrize("suffix", ["mkv", "mp4", "avi"])
def test_a_file_that_is_cut_short_gives_what_it_has_and_an_error(run, people, suffix):
    options = {"movflags": "faststart"} if suffix == "mp4" else {}
    whole = film(Path(f"a.{suffix}"), shot(6, (people["s5"][0], MIDDLE)), options=options)
    whole.write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    done = run("watch", whole, "--format=json", "--attendance=today.csv", "--annotate=out.mp4")
    assert (story(records(done)), done.exit_code) == (VISITS[:2], 1)
    assert done.stderr.startswith(f"Error: {whole} is cut short: only ")
    assert sheet()["s5"]["status"] == "present"
    assert 1 < av.open("out.mp4").duration / av.time_base < 4


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("missing.mp4", "cannot open missing.mp4: No such file"),
        ("notes.txt", "cannot open notes.txt: it"),
        ("empty.mp4", "not a video, or is damaged"),
        (".", "Is a directory"),
        ("photo.jpg --attendance a.csv", "`eigenfaces identify` reads those"),
        ("concat:door.mkv|door.mkv", "No such file"),
        ("ftp://127.0.0.1/a.mp4", "an address starts with one of"),
        ("door.mkv --model none.npz", "no model at none.npz"),
        ("door.mkv --attendance notes.txt", "no attendance sheet"),
        ("door.mkv --attendance door.mkv", "no attendance sheet"),
        ("door.mkv --attendance no/a.csv", "there is no folder no"),
        ("door.mkv --annotate a.avi", "must end in .mp4"),
        ("door.mkv --annotate mine.mp4", "did not write"),
        ("mine.mp4 --annotate mine.mp4", "one of the inputs"),
        ("door.mkv --unknown notes.txt --annotate a.mp4", "cannot write notes.txt"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(run, people, tmp_path, args, message):
    Path("notes.txt").write_text("Some words.\n" * 300)
    Path("empty.mp4").touch()
    Image.open(people["s5"][0]).save("photo.jpg")
    film("mine.mp4", shot(0.3))
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    done = run("watch", *args.split())
    assert (done.exit_code, done.stderr.count("\n")) == (1, 1)
    assert message in done.stderr
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_video_needs_its_extra(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    for args in (["watch", "door.mkv"], ["add", "ada", "door.mkv"]):
        assert "needs the 'video' extra" in run(*args).stderr


def test_identify_points_to_watch(run, people):
    alone = run("identify", "door.mkv")
    assert "`eigenfaces watch`" in alone.stdout and alone.exit_code == 1
    shutil.copy(people["s5"][6], "photo.pgm")
    film("moving.gif", shot(0.3, (people["s5"][0], MIDDLE)), codec="gif")
    done = run("identify", ".", "--format", "json")
    assert [(each["image"], each["name"]) for each in records(done)] == [
        ("moving.gif", "s5"),
        ("photo.pgm", "s5"),
    ]
    assert done.stderr.splitlines() == [
        "Only the first frame of moving.gif is read: see `eigenfaces watch`.",
        "Skipped 1 video in . (door.mkv): see `eigenfaces watch`.",
    ]


def test_add_takes_a_few_frames_of_a_clip_and_only_once(run, stranger):
    film("me.mp4", shot(2, (stranger[0], MIDDLE)))
    assert run("add", "ada", "me.mp4").stdout.startswith("Added 3 photos of ada")
    again = run("add", "ada", "me.mp4")
    assert (again.stdout[:7], again.exit_code) == ("Added 0", 0)
    assert "me.mp4 at " in run("info", "--photos").stdout
    assert ("arrive", "ada") in story(records(run("watch", "door.mkv", "--format", "json")))


@pytest.mark.parametrize("gap", [1, 15, 600])
def test_each_frame_of_a_time_lapse_counts(run, people, stranger, gap):
    cast = [people["s6"][0], stranger[0], people["s5"][0]]
    frames = [next(shot(1, (file, MIDDLE))) for file in cast]
    film("slow.mkv", frames, times=[0, gap, 2 * gap])
    told = story(records(run("watch", "slow.mkv", "--format=json", "--attendance=today.csv")))
    assert [name for event, name in told if event == "arrive"] == ["s6", None, "s5"]
    assert [name for name, row in sheet().items() if row["status"] == "present"] == ["s5", "s6"]


@pytest.mark.parametrize(("hours", "kept"), [(7, 7), (400, 24)])
def test_a_long_gap_in_time_is_filmed(run, people, hours, kept):
    times = [start + i / 10 for start in (0, 3600 * hours) for i in range(10)]
    film("gap.mkv", shot(2, (people["s5"][0], MIDDLE)), times=times)
    assert run("watch", "gap.mkv", "--annotate", "out.mp4").exit_code == 0
    with av.open("out.mp4") as container:
        filmed = [frame.time for frame in container.decode(video=0)]
    assert (len(filmed), filmed[-1]) == (20, pytest.approx(3600 * kept + 1, abs=1))


@pytest.mark.parametrize("share", [0.001, 0.8])
def test_a_full_disk_ends_the_film_and_not_the_watching(run, people, share):
    film("long.mkv", shot(8, (people["s5"][0], MIDDLE)), shot(1, (people["s6"][0], LEFT)))
    whole = run("watch", "long.mkv", "--annotate", "whole.mp4").stdout
    limit = (round(share * Path("whole.mp4").stat().st_size),) * 2
    done = process(
        *["watch", "long.mkv", "--annotate", "out.mp4"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    assert (done.stdout, done.returncode) == (whole, 1)
    assert [line.split()[0] for line in done.stderr.splitlines()] == ["Cannot", "Error:"]
    assert Path("out.mp4").exists() == (share > 0.5)
    if share > 0.5:
        assert len(list(islice(av.open("out.mp4").decode(video=0), 30))) == 30
