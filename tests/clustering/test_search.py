import json
import os
import shutil

import pytest
from pictures import process, scene

from eigenfaces import InputError
from eigenfaces.clustering.search import find_name, find_photo


@pytest.fixture(scope="module")
def album(people, tmp_path_factory):
    """Five photos of each of 13 people, and one of two of them together."""
    folder = tmp_path_factory.mktemp("album")
    for name, files in people.items():
        for file in files[5:]:
            shutil.copyfile(file, folder / f"{name}-{file.name}")
    scene((people["s6"][6], 40, 100, 2), (people["s5"][6], 400, 150, 1.4)).save(
        folder / "s5-s6.png"
    )
    return folder


def test_a_name_finds_that_persons_pictures_best_first(album, model):
    hits = find_name("s5", album, model).hits
    assert {hit.image for hit in hits} == set(album.glob("s5-*"))
    assert [hit.distance for hit in hits] == sorted(hit.distance for hit in hits)
    with pytest.raises(InputError, match="nobody in the model is called 'S5'; did you mean 's5'"):
        find_name("S5", album, model)


def test_a_photo_needs_no_model(album, people):
    found = {hit.image: hit.box for hit in find_photo(people["s5"][0], album).hits}
    assert set(found) <= set(album.glob("s5-*")) and len(found) >= 5
    assert found[album / "s5-s6.png"].left > 350


def test_a_group_photo_asks_which_face(album):
    with pytest.raises(InputError, match="--face: 1 at"):
        find_photo(album / "s5-s6.png", album)
    for number in (0, 3, 1.5):
        with pytest.raises(InputError, match=f"shows 2 faces, not {number}"):
            find_photo(album / "s5-s6.png", album, face=number)
    hits = find_photo(album / "s5-s6.png", album, face=2).hits
    assert {hit.image.name.split("-")[0] for hit in hits} == {"s5"}


def test_a_photo_of_someone_absent_finds_nobody_in_their_studio(faces, people):
    absent = [files[0] for files in list(people.values())[8:]]
    assert sum(len(find_photo(photo, faces).hits) for photo in absent) == 0


def test_the_command_prints_paths_for_a_pipe_and_copies_once(people, model, tmp_path, run):
    model.save(path := tmp_path / "m.npz")
    (folder := tmp_path / "photos").mkdir()
    shutil.copyfile(people["s5"][7], odd := folder / "a\nb é.pgm")
    shutil.copyfile(people["s6"][7], folder / "other.pgm")
    for _ in range(2):
        done = process("find", "s5", folder, "--model", path, "-0", "-o", folder / "found")
        assert (done.stdout, done.returncode) == (f"{odd}\0", 0)
        assert len(os.listdir(folder / "found")) == 1  # noqa: PTH208
    done = run("find", people["s6"][0], folder, "--format", "json")
    assert json.loads(done.stdout)["image"] == str(folder / "other.pgm")
    assert "No such file" in run("find", "typo.jpg", folder).stderr


def test_a_mistyped_model_or_output_is_refused(album, people, tmp_path, run):
    photo = people["s5"][0]
    assert "no model at" in run("find", photo, album, "--model", tmp_path / "typo.npz").stderr
    assert "its own output" in run("find", photo, album, "-o", album).stderr
