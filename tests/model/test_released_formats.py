"""Models written in each released format keep opening, whole, and name the same people.

Each folder's models named for a method were fitted to `drawn(0)`, `drawn(1)` and `drawn(2)`, named
a, a and b. In format-2/, the describers' arrays were first cut down, to keep the files small.
edited.npz was trained on the folder that `lay_out` makes, less its last photo; then s0 was renamed
Ada, s2 was merged into s1, and a guest was added. In format-2/, 2.pgm was then moved to the guest,
3.pgm was removed, and 4.pgm was confirmed.
"""

import json
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from pictures import noise
from PIL import Image

import eigenfaces
from eigenfaces.finder.faces import Face
from eigenfaces.finder.pose import Box

FORMAT_1, FORMAT_2 = (Path(__file__).with_name(f"format-{number}") for number in (1, 2))


def drawn(number):
    """Ripples: numbers 0, 1 and 3 are near one another, and so are 2 and 4."""
    y, x = np.mgrid[:24, :20]
    kind = 1.0 if number in (0, 1, 3) else 1.7
    waves = np.sin(kind * x / 2 + np.cos(y / 3 * kind) + number / 9) * np.cos(y / 2 / kind + x / 7)
    pixels = np.round(128 + 100 * waves).astype(np.uint8)
    return Face(pixels, None, False, True, Box(0, 0, 20, 24), (20, 24))


def lay_out(folder):
    for i, place in enumerate(["s0", "s0", "s1", "s1", "s2", "s2", None, "s0"]):
        if place:
            (folder / place).mkdir(parents=True, exist_ok=True)
            Image.fromarray(noise(i, (8, 6))).save(folder / place / f"{i}.pgm")


def opened_whole(folder, method):
    """Return a method's model, once its faces are checked, and the answers that it first gave."""
    model = eigenfaces.load(folder / f"{method}.npz")
    assert model.albums == {"a": ["0", "1"], "b": ["2"]}
    for number, enrolled in enumerate(model.gallery):
        np.testing.assert_array_equal(enrolled.face.pixels, drawn(number).pixels)
    return model, json.loads((folder / "answers.json").read_text())[method]


def answers(model):
    return model.identify_faces([(str(number), drawn(number)) for number in (3, 4)])


@pytest.mark.parametrize(
    ("folder", "method"),
    [
        *product([FORMAT_1, FORMAT_2], ["classic", "robust"]),
        *product([FORMAT_2], ["fisher", "deep"]),
    ],
    ids=lambda each: getattr(each, "name", each),
)
def test_a_released_model_opens_whole_and_is_fitted_again(folder, method, request, tmp_path):
    if method == "deep":
        request.getfixturevalue("network")
    model, expected = opened_whole(folder, method)
    for answer, record in zip(answers(model), expected, strict=True):
        distances = {c["name"]: c["distance"] for c in record["candidates"]}
        assert [candidate.name for candidate in answer.candidates] == list(distances)
        if method in ("classic", "fisher"):  # The textbook's distances can never change.
            assert answer.name == record["name"]
            assert {c.name: c.distance for c in answer.candidates} == pytest.approx(
                distances, rel=0.01
            )
    model.save(tmp_path / "new.npz")
    assert answers(eigenfaces.load(tmp_path / "new.npz")) == answers(model)
    assert model.remove("b").people == {"a": 2}


def test_format_1_keeps_its_edits_and_settings_through_training(tmp_path):
    path = shutil.copy(FORMAT_1 / "edited.npz", tmp_path)
    assert eigenfaces.load(path).people == {"Ada": 2, "guest": 1, "s1": 4}
    lay_out(tmp_path / "faces")
    model = eigenfaces.train_file(path, tmp_path / "faces").model
    assert model.people == {"Ada": 3, "guest": 1, "s1": 4}
    assert model.settings == eigenfaces.Settings("classic", k=4)


def test_format_2_keeps_its_edits_and_settings_through_training(tmp_path):
    path = shutil.copy(FORMAT_2 / "edited.npz", tmp_path)
    assert eigenfaces.load(path).people == {"Ada": 2, "guest": 2, "s1": 2}
    lay_out(tmp_path / "faces")
    model = eigenfaces.train_file(path, tmp_path / "faces").model
    assert model.people == {"Ada": 3, "guest": 2, "s1": 2}
    assert [name for name, _ in model.gallery.confirmed] == ["s1"]
    assert model.settings == eigenfaces.Settings("classic", k=4)
