import csv
import io
import json
import resource
import shutil
import subprocess
import sys

import numpy as np
import pytest
from pictures import COMMAND, noise, process, scene
from PIL import Image

import eigenfaces
from eigenfaces.cli import COMMANDS


@pytest.fixture(autouse=True)
def home(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("eigenfaces.npz")


@pytest.fixture
def probe(people):
    return people["s5"][6]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_an_example(run, command):
    assert f"eigenfaces {command}" in run(command, "--help").stdout.split("Example")[1]


def test_version(run):
    assert eigenfaces.__version__ in run("--version").stdout


def test_train_names_a_damaged_image_and_goes_on(run, faces, tmp_path):
    folder = shutil.copytree(faces, tmp_path / "faces")
    (folder / "s5" / "bad.jpg").write_text("<html>")
    done = run("train", folder, "--method", "classic", "-k", 500, "--model", "c.npz")
    assert done.exit_code == 1
    assert "Skipped s5/bad.jpg: not an image" in done.stderr
    assert "span only 39 components" in done.stderr
    assert "8 people, 40 photos: classic, 39 components" in done.stdout


def test_json_has_one_line_for_each_face_or_failure(run, probe, tmp_path):
    Image.fromarray(noise()).save("noise.png")
    done = run("identify", probe, "noise.png", "missing.png", "--format", "json", "--top", 2)
    match, blank, missing = map(json.loads, done.stdout.splitlines())
    assert list(match) == ["image", "status", "name", "confidence", "box", "candidates", "error"]
    assert (match["name"], match["box"]) == (
        "s5",
        {"left": 0, "top": 0, "right": 92, "bottom": 112},
    )
    assert [list(c) for c in match["candidates"]] == [["name", "distance", "photo"]] * 2
    assert (blank["status"], blank["name"], blank["candidates"]) == ("no_face", None, [])
    assert (missing["status"], done.exit_code) == ("error", 1)


@pytest.mark.parametrize(
    "name", ["=cmd()", "<b>", "../x", "$x$", "[red]", 'a,"b"', "\x1b[2J", "김"]
)
def test_names_stay_text(run, probe, name, tmp_path):
    assert run("rename", "s5", name).exit_code == 0
    shown = name.replace("\x1b", "\\x1b")
    assert shown in run("identify", probe, "--annotate", "out").stdout
    assert shown in run("info").stdout
    (row,) = csv.DictReader(io.StringIO(run("identify", probe, "--format", "csv").stdout))
    assert row["name"] == row["candidate_1"] == ("'" + shown if name[0] == "=" else shown)
    assert json.loads(run("identify", probe, "--format", "json").stdout)["name"] == name
    assert {file.name for file in tmp_path.rglob("*")} == {"eigenfaces.npz", "out", "7.jpg"}


def test_annotate_draws_each_box_and_overwrites_nothing(run, people, tmp_path):
    scene((people["s5"][0], 60, 100, 1.6), (people["s6"][0], 380, 100, 1.6)).save("pair.jpg")
    before = (tmp_path / "pair.jpg").read_bytes()
    done = run("identify", "pair.jpg", "--annotate", ".", "--format", "json")
    marked = np.asarray(Image.open("pair (2).jpg")).astype(int)
    boxes = [json.loads(line)["box"] for line in done.stdout.splitlines()]
    assert len(boxes) == 2
    for box in boxes:
        assert np.ptp(marked[box["top"] + 20, box["left"]]) > 50
    assert (tmp_path / "pair.jpg").read_bytes() == before
    assert "among the pictures" in run("identify", ".", "--annotate", "out").stderr


def test_add_remove_and_info(run, people, probe):
    assert "already matches s5" in run("add", "twin", probe).stderr
    assert "already in the model" in run("add", "twin", probe).stderr
    assert run("remove", "s6", "1.pgm").exit_code == 0
    info = json.loads(run("info", "--photos", "--format", "json").stdout)
    assert (info["people"]["s6"], info["photos"]["twin"]) == (4, ["7.pgm"])


def test_a_slow_table_prints_as_it_goes_and_keeps_its_columns(run, probe, monkeypatch):
    monkeypatch.setattr("eigenfaces.cli.identify.PAGE_SECONDS", -1)
    shutil.copyfile(probe, "a.pgm")
    header, *rows = run("identify", probe, "a.pgm").stdout.splitlines()
    assert [row[header.index("answer") :].split()[0] for row in rows] == ["s5", "s5"]


def test_verify(run, people):
    assert run("verify", *people["s5"][:2]).stdout.startswith("same person")
    assert not json.loads(run("verify", people["s5"][0], people["s6"][0], "--format=json").stdout)[
        "same"
    ]


def test_the_environment_names_the_model(run, monkeypatch):
    monkeypatch.setenv("EIGENFACES_MODEL", "other.npz")
    assert "no model at other.npz" in run("info").stderr


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("train empty", "no images in empty"),
        ("train nowhere", "nowhere does not exist"),
        ("train empty --model no/m.npz", "there is no folder no"),
        ("info --model text", "not an eigenfaces model"),
        ("remove nobody", "nobody in the model"),
        ("verify text text", "text: not an image"),
        ("identify empty --annotate text", "text: File exists"),
        ("verify empty text", "empty: a folder, not a picture"),
        ("find empty s5", "s5 does not exist"),
        ("cluster empty", "no images"),
    ],
)
def test_failures_are_one_line_and_leave_the_model(run, tmp_path, args, message):
    (tmp_path / "empty").mkdir()
    (tmp_path / "text").write_text("words")
    before = (tmp_path / "eigenfaces.npz").read_bytes()
    done = run(*args.split())
    assert (done.exit_code, done.stderr.count("\n")) == (1, 1)
    assert message in done.stderr
    assert (tmp_path / "eigenfaces.npz").read_bytes() == before


@pytest.mark.parametrize(
    "args", ["train . -k 3 --variance 0.9", "train . -k 0", "identify", "nonsense"]
)
def test_wrong_usage_exits_with_2(run, args):
    assert run(*args.split()).exit_code == 2


@pytest.mark.parametrize("form", ["table", "json", "csv"])
def test_a_closed_pipe_ends_quietly(faces, form):
    command = [*COMMAND, "identify", faces, faces, "--format", form]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert child.stderr.read() == b""


def test_huge_pictures_under_a_memory_cap(people, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))

    scene((people["s5"][0], 6000, 3000, 30), size=(16320, 12240)).save("phone.jpg")
    (tmp_path / "bomb.pgm").write_bytes(b"P5 30000 30000 255 ")
    done = process("identify", "phone.jpg", "bomb.pgm", "--format=json", preexec_fn=cap)
    phone, bomb = map(json.loads, done.stdout.splitlines())
    assert phone["name"] == "s5"
    assert "limit" in bomb["error"]
    assert "Warning" not in done.stderr


def test_identify_loads_nothing_heavy(probe):
    command = [sys.executable, "-X", "importtime", "-m", "eigenfaces", "identify", probe]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.split("|")[-1].strip() for line in lines}
    assert "numpy" in loaded
    assert not loaded & {"scipy", "skimage", "matplotlib", "rich", "filelock", "multiprocessing"}


def test_deep_is_suggested_for_one_photo_each_and_for_many_unnamed(run, people, tmp_path):
    for name in ("s5", "s6"):
        (tmp_path / "one" / name).mkdir(parents=True)
        shutil.copy(people[name][0], tmp_path / "one" / name)
    model, others = ("--model", tmp_path / "m.npz"), [*people["s10"], *people["s11"]]
    assert (
        "one photo of each person: `eigenfaces train --method deep`"
        in run("train", tmp_path / "one", *model).stderr
    )
    assert "--method deep" in run("identify", *others, *model).stderr
    assert run("identify", *people["s5"], *others[:3], *model).stderr == ""
