import os
import shutil
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

import eigenfaces
from eigenfaces.cli import cli
from eigenfaces.demo import orl_photos
from eigenfaces.describers.sface import published

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")

# A shell's background job ignores Ctrl-C, and `nohup` a hang-up. So would the commands that the
# tests send those signals to.
signal.signal(signal.SIGINT, signal.default_int_handler)
if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
    signal.signal(signal.SIGHUP, lambda *_: None)  # Unlike ignoring, a handler is not inherited.

OFFLINE = (
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "playwright" in item.fixturenames or "browser" in item.path.parts[-2]:
            item.add_marker("browser")


@pytest.fixture(autouse=True)
def no_model_from_the_environment(monkeypatch):
    monkeypatch.delenv("EIGENFACES_MODEL", raising=False)


@pytest.fixture(scope="session", autouse=True)
def no_model_hub():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        yield


@pytest.fixture(scope="session")
def network(tmp_path_factory):
    """SFace's published file, for tests of the deep method. `scripts/test` provides it."""
    folder = os.environ.get(published.FOLDER_VARIABLE)
    if not folder or not (path := Path(folder, published.FILE)).is_file():
        reason = f"{published.FOLDER_VARIABLE} names no folder with {published.FILE}"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield path


@pytest.fixture(scope="session")
def orl():
    """Each person's intact photos."""
    return orl_photos()


@pytest.fixture(scope="session")
def people(orl):
    """The 13 people who have all ten photos. `faces` enrols five each of the first eight."""
    return {name: files for name, files in orl.items() if len(files) == 10}


@pytest.fixture(scope="session")
def faces(people, tmp_path_factory):
    """A training folder. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("gallery") / "faces"
    for name in list(people)[:8]:
        (folder / name).mkdir(parents=True)
        for file in people[name][:5]:
            shutil.copyfile(file, folder / name / file.name)
    return folder


@pytest.fixture(scope="session")
def model(faces):
    return eigenfaces.train(faces)


@pytest.fixture(scope="session")
def classic(faces):
    return eigenfaces.train(faces, method="classic")


@pytest.fixture(scope="session")
def fisher(faces):
    return eigenfaces.train(faces, method="fisher")


@pytest.fixture(scope="session")
def deep(faces, network):
    return eigenfaces.train(faces, method="deep")


@pytest.fixture
def run():
    return lambda *args: CliRunner().invoke(cli, list(map(str, args)), catch_exceptions=False)


@pytest.fixture(scope="module")
def playwright():
    """For one module at a time: while it runs, its event loop shuts out any other."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="module")
def launch_chromium(playwright):
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH")
    return lambda *args: playwright.chromium.launch(executable_path=program, args=[*OFFLINE, *args])


@pytest.fixture(scope="module")
def chromium(launch_chromium):
    with launch_chromium() as browser:
        yield browser
