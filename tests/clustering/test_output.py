import shutil
import subprocess
import sys

import pytest
from pictures import COMMAND

import eigenfaces
from eigenfaces.clustering.output import RECORD, output_in

# Runs `cluster`, and dies as a killed process does just before its nth renaming of a file.
KILLED = """
import itertools, os, sys
from eigenfaces.cli import cli
count, last = itertools.count(1), int(sys.argv.pop(1))
sys.addaudithook(lambda event, _: event == "os.rename" and next(count) == last and os._exit(9))
cli()
"""


def pile(folder, people, *names):
    folder.mkdir(exist_ok=True)
    for name in names:
        for file in people[name][:2]:
            shutil.copyfile(file, folder / f"{name}-{file.name}")
    return folder


def contents(folder):
    """Return each sub-folder's files, after checking that nothing else is left in an output."""
    assert [path.name for path in folder.glob(".*")] == [RECORD]
    return sorted(sorted(file.name for file in place.iterdir()) for place in folder.glob("p*"))


def photos_of(*names):
    return [[f"{name}-1.pgm", f"{name}-2.pgm"] for name in names]


def test_a_second_run_waits_for_the_first(people, tmp_path):
    first, second = (pile(tmp_path / name, people, name) for name in ("s5", "s6"))
    with output_in(out := tmp_path / "sorted"):
        job = subprocess.Popen([*COMMAND, "cluster", second, "-o", out], stderr=subprocess.PIPE)
        assert job.stderr.readline().startswith(b"Waiting for another process")
        eigenfaces.cluster(first).copy_to(out)
    job.communicate()
    assert (job.returncode, contents(out)) == (0, photos_of("s5", "s6"))


# Two photos and the record are each renamed once as they are written, and once into place.
@pytest.mark.parametrize(("renaming", "earlier"), [(2, False), (3, True), (5, False), (6, True)])
def test_a_killed_run_is_finished_by_the_next(people, tmp_path, run, renaming, earlier):
    photos, out = tmp_path / "photos", tmp_path / "sorted"
    if earlier:
        run("cluster", pile(photos, people, "s5"), "-o", out)
    command = ["cluster", pile(photos, people, "s6"), "-o", out]
    assert subprocess.run([sys.executable, "-c", KILLED, str(renaming), *command]).returncode == 9
    assert run(*command).exit_code == 0
    assert contents(out) == photos_of(*["s5"] * earlier, "s6")


def test_groups_are_not_added_to_an_output_that_has_changed_since(people, tmp_path):
    out = tmp_path / "sorted"
    first, second = (
        eigenfaces.cluster(pile(tmp_path / name, people, name), earlier=out)
        for name in ("s5", "s6")
    )
    assert not out.exists()
    first.copy_to(out)
    for stale in (first, second):
        with pytest.raises(eigenfaces.InputError, match="has been added to since"):
            stale.copy_to(out)
    assert contents(out) == photos_of("s5")
