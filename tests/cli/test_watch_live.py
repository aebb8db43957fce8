"""Real processes watching a camera on loopback. Each step waits for its news, not for a time."""

import csv
import json
import signal
import subprocess
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import av
import pytest
from cameras import PASSWORD, Camera
from clips import MIDDLE, film, shot
from pictures import COMMAND

import eigenfaces
from eigenfaces.loader.video import containers, live
from eigenfaces.loader.video.cameras import Device
from eigenfaces.tracking import enrolment

LONGEST_TEST_SECONDS = 90


@pytest.fixture(autouse=True)
def home(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("eigenfaces.npz")


@pytest.fixture
def camera():
    with Camera() as served:
        yield served


@pytest.fixture
def known(people):
    return people["s5"][0], MIDDLE


@pytest.fixture
def stranger(people):
    return people[list(people)[-1]][0], MIDDLE


@contextmanager
def watching(*args):
    command = [*COMMAND, "watch", *args, "--format", "json"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as job:
        watchdog = threading.Timer(LONGEST_TEST_SECONDS, job.kill)
        watchdog.start()
        try:
            assert job.stderr.readline().startswith("Watching ")
            yield job
        finally:
            watchdog.cancel()
            job.kill()


def news(job):
    record = json.loads(job.stdout.readline())
    return record["event"], record["name"]


def present():
    rows = csv.DictReader(Path("today.csv").read_text().splitlines())
    return {row["name"]: row for row in rows if row["status"] == "present"}


@pytest.mark.parametrize(
    ("kind", "stop"), [("mjpeg", signal.SIGINT), ("ts", signal.SIGHUP), ("rtsp", signal.SIGTERM)]
)
def test_a_cut_stream_is_picked_up_again(camera, known, stranger, tmp_path, kind, stop):
    camera.show(known)
    start, outputs = datetime.now(UTC), ["--unknown=.", "--annotate=out.mp4"]
    with watching(camera.address(kind), "--attendance=today.csv", *outputs) as job:
        first = json.loads(job.stdout.readline())
        assert (first["event"], first["name"]) == ("arrive", "s5")
        assert start <= datetime.fromisoformat(first["time"]) <= datetime.now(UTC)
        camera.plugged_in = False
        lost = job.stderr.readline()
        assert news(job) == ("leave", "s5")
        camera.show(stranger)
        camera.plugged_in = True
        assert news(job) == ("arrive", None)
        job.send_signal(stop)
        assert news(job) == ("leave", None)
        assert job.wait() == 0
        notes = lost + job.stderr.read()
    host = f"{'rtsp' if kind == 'rtsp' else 'http'}://127.0.0.1:{camera.server_address[1]}"
    assert [line.split(" (")[0] for line in notes.splitlines()] == [
        f"Lost {host}",
        f"Reconnected to {host}.",
    ]
    assert list(present()) == ["s5"]
    assert av.open("out.mp4").duration > 2 * av.time_base
    assert sorted(file.suffix for file in tmp_path.iterdir()) == [".csv", ".jpg", ".mp4", ".npz"]
    assert not any(PASSWORD.encode() in file.read_bytes() for file in tmp_path.iterdir())


def test_a_crash_keeps_the_morning_and_a_changed_model_is_used(camera, known, stranger):
    camera.show(known)
    with watching(camera.address("mjpeg"), "--attendance=today.csv") as job:
        assert news(job) == ("arrive", "s5")
    morning = present()["s5"]
    camera.show(stranger)
    with watching(camera.address("mjpeg"), "--attendance=today.csv") as job:
        assert news(job) == ("arrive", None)
        eigenfaces.add_to_file("eigenfaces.npz", "ada", stranger[0])
        assert news(job) == ("arrive", "ada")
        assert "has changed" in job.stderr.readline()
        Path("words").write_text("not a model")
        Path("words").replace("eigenfaces.npz")
        assert "Keeping the model as it was" in job.stderr.readline()
        Path("eigenfaces.npz").unlink()
        assert [news(job), news(job)] == [("leave", "ada"), ("arrive", None)]
    assert (list(present()), present()["s5"]) == (["s5", "ada"], morning)


@pytest.mark.parametrize("kind", ["mjpeg", "rtsp"])
def test_a_refusal_is_explained_without_the_password(run, camera, kind):
    address = camera.address(kind, "wrong-secret")
    commands = [["watch", address], ["add", "ada", address], ["identify", address]]
    said = [run(*command) for command in [*commands, ["watch", "0", address]]]
    assert [done.exit_code for done in said] == [1, 1, 1, 2]
    assert "401 Unauthorized" in said[0].stderr
    assert not any("secret" in done.stdout + done.stderr for done in said)


def test_a_file_on_a_web_server_is_read_to_its_end(run, camera, known):
    camera.file = film(Path("door.mkv"), shot(3, known)).read_bytes()
    done = run("watch", camera.address("file"), "--format", "json")
    last = json.loads(done.stdout.splitlines()[-1])
    assert (last["name"], last["seconds"], last["time"], done.exit_code) == ("s5", 2.9, None, 0)


def test_add_from_a_camera(run, camera, stranger, monkeypatch):
    """A stream of raw frames stands in for the system's camera driver."""
    camera.show(stranger)
    options = {"video_size": "320x240", "pixel_format": "gray"}
    devices = [
        Device("/no/such/mode", "rawvideo", options),
        Device(camera.address("raw"), "rawvideo", options),
    ]
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(containers, "camera_devices", {"0": devices}.get)
    monkeypatch.setattr(enrolment, "LIVE_SECONDS", 1)
    assert run("add", "ada", 0).stderr.startswith("Look at camera 0")
    assert eigenfaces.load("eigenfaces.npz").identify(stranger[0]).name == "ada"


def test_a_camera_that_gives_no_picture_is_reported_and_not_waited_for(run, monkeypatch):
    """FFmpeg's test source sends packets that cannot be decoded once they are copied."""
    monkeypatch.setattr(
        containers, "camera_devices", lambda _: [Device("color,realtime", "lavfi", {})]
    )
    monkeypatch.setattr(live, "LONGEST_GOP", 0.1)
    monkeypatch.setattr(enrolment, "WAIT_SECONDS", 2)
    done = run("add", "ada", 0)
    assert done.stderr.splitlines()[1:] == [
        "camera 0 sends nothing that can be decoded.",
        "Error: camera 0 shows no face that is clear enough to enrol",
    ]


def test_watching_goes_on_whatever_becomes_of_the_folder_of_unknown_faces(camera, known, stranger):
    def visit(job):
        camera.show(stranger)
        assert news(job) == ("arrive", None)
        camera.show()
        assert news(job) == ("leave", None)

    folder = Path("strangers")
    with watching(camera.address("mjpeg"), "--unknown", folder) as job:
        folder.rename("moved")
        visit(job)
        assert len(list(folder.iterdir())) == 1
        folder.rename("moved again")
        folder.touch()
        visit(job)
        assert "trying again" in job.stderr.readline()
        folder.unlink()
        job.terminate()
        assert job.wait() == 0
    assert len(list(folder.iterdir())) == 1
