import numpy as np
import pytest
from pictures import grey, held_out, noise, scene

import eigenfaces
from eigenfaces.support import spill
from eigenfaces.training import columns


def test_every_run_writes_the_same_bytes(faces, model, tmp_path):
    model.save(tmp_path / "a.npz")
    eigenfaces.train(faces).save(tmp_path / "b.npz")
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()


def test_a_gallery_too_large_for_memory_is_sampled_and_spilled(faces, people, monkeypatch):
    monkeypatch.setattr(spill, "SPILL_BYTES", 30_000)
    monkeypatch.setattr(columns, "FITTED_ENTRIES", 150_000)
    model = eigenfaces.train(faces)
    assert model.pixel_space.k < 30
    assert isinstance(model.gallery[-1].face.pixels, spill.DiskArray)
    assert np.mean([model.identify(f).candidates[0].name == n for n, f in held_out(people)]) > 0.9


@pytest.mark.parametrize("fitted", ["model", "classic", "fisher", "deep"])
def test_a_moved_photo_keeps_the_space_and_answers_as_a_fresh_fit(fitted, people, request):
    model = request.getfixturevalue(fitted)
    moved = model.move("s10", "2.pgm", "a newcomer").rename("s6", "s11", merge=True)
    fresh = eigenfaces.Model.fit(moved.gallery, moved.settings)
    assert moved.space is model.space
    assert moved.threshold == pytest.approx(fresh.threshold, rel=1e-3)
    for _, file in held_out(people)[::5]:
        ours, theirs = (each.identify(file).candidates for each in (moved, fresh))
        assert [(c.name, c.photo) for c in ours] == [(c.name, c.photo) for c in theirs]
        assert [c.distance for c in ours] == pytest.approx([c.distance for c in theirs], rel=1e-3)


def test_classic_takes_any_pictures_of_one_size():
    images = [noise(i, (12, 10)) for i in range(6)]
    model = eigenfaces.train(images, [1, 1, 2, 2, 3, 3], method="classic")
    np.testing.assert_allclose(model.space.mean, np.mean(images, axis=0).ravel(), rtol=1e-5)
    assert model.identify(images[3]).name == "2"


def test_robust_says_when_there_are_no_faces():
    with pytest.raises(eigenfaces.InputError, match=r"no faces to learn from: image 1 \(no face"):
        eigenfaces.train([noise()], ["a"])


def test_a_picture_with_no_face_is_skipped_with_a_warning(people):
    with pytest.warns(UserWarning, match=r"image 3 \(no face found\)"):
        model = eigenfaces.train([*map(grey, people["s5"][:2]), noise()], "aaa")
    assert model.people == {"a": 2}


def test_a_larger_central_bystander_is_not_enrolled(people):
    own, other = people["s5"], people["s6"]
    photos = [scene((file, 250, 120, 1.6)) for file in own[:3]]
    photos.append(scene((other[0], 240, 110, 2), (own[3], 30, 160, 1.4)))
    model = eigenfaces.train(photos, "aaaa")
    assert model.gallery[3].face.box.right < 200
    assert model.identify(other[0]).status == "unknown"


def test_a_pair_with_nothing_to_go_by_is_skipped(people):
    pair = scene((people["s5"][0], 100, 120, 1.6), (people["s6"][0], 390, 120, 1.6))
    with pytest.warns(UserWarning, match="several faces"):
        model = eigenfaces.train([pair, scene((people["s10"][0], 250, 120, 1.6))], "ab")
    assert model.people == {"b": 1}


@pytest.mark.parametrize(
    "options", [{"method": "shallow"}, {"k": 3, "variance": 0.9}, {"false_match_rate": 1}, {"k": 0}]
)
def test_bad_settings_are_refused(faces, options):
    with pytest.raises(eigenfaces.InputError):
        eigenfaces.train(faces, **options)
