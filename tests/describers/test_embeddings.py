import numpy as np
import pytest
from pictures import grey, scene

import eigenfaces
from eigenfaces import Workers
from eigenfaces.describers.student import NETWORK, Student


@pytest.fixture(scope="module")
def framed(model):
    return [model.framed(e.name, e.photo) for e in model.gallery]


@pytest.fixture
def embedded(monkeypatch):
    """One entry for each face that the default's network is run on."""
    faces, real = [], Student.embed
    monkeypatch.setattr(Student, "embed", staticmethod(lambda new: faces.extend(new) or real(new)))
    return faces


def test_the_network_is_within_its_budget():
    assert NETWORK.stat().st_size <= 5_000_000


def test_columns_have_unit_length_and_ignore_their_batch(framed):
    columns = Student().describe(framed[:6])
    assert columns.shape == (128, 6)
    np.testing.assert_allclose(np.linalg.norm(columns, axis=0), 1, rtol=1e-5)
    np.testing.assert_array_equal(Student().describe(framed[3:4])[:, 0], columns[:, 3])


def test_a_stored_column_is_the_one_that_the_network_gives(model, framed):
    np.testing.assert_array_equal(model.columns(framed), Student().describe(framed))


@pytest.mark.parametrize(
    "change",
    [
        lambda face: face * np.linspace(0.1, 1, 80),
        lambda face: face / 8,
        lambda face: face[:, ::-1],
        lambda face: face + np.random.default_rng(0).normal(0, 6, face.shape),
        lambda face: face[::2, ::2].repeat(2, 0).repeat(2, 1),
    ],
    ids=["side light", "dim", "mirror", "noise", "small"],
)
def test_a_hardship_moves_a_face_less_than_being_someone_else(framed, change):
    faces = framed[::5]
    changed = [change(face).clip(0, 255).astype(np.uint8) for face in faces]
    cosines = Student.embed(changed) @ Student.embed(faces).T
    assert cosines.diagonal().min() > cosines[~np.eye(len(faces), dtype=bool)].max()


def test_blank_faces_give_finite_columns():
    assert np.isfinite(Student.embed([np.zeros((96, 80), np.uint8)])).all()


@pytest.mark.parametrize(("fitted", "margin"), [("model", 0), ("deep", 17)])
def test_an_explanation_points_at_the_part_that_was_changed(fitted, margin, people, request):
    model, picture = request.getfixturevalue(fitted), grey(people["s5"][0])
    picture[70:] = grey(people["s12"][0])[70:]
    regions = model.explain(model.identify(picture), "s5")
    assert regions[66 + margin :].mean() > regions[: 45 + margin].mean() + regions.std() / 10


def test_embed_gives_vectors_to_keep(people):
    first, second, other = map(eigenfaces.embed, [*people["s5"][:2], people["s6"][0]])
    assert first @ second > 0.6 > 0.45 > first @ other
    assert eigenfaces.embed(people["s5"][0], method="classic").shape == (80 * 96,)


def test_edits_do_not_describe_the_gallery_again(model, people, embedded, monkeypatch):
    monkeypatch.setenv("EIGENFACES_JOBS", "1")
    edited = model.remove("s6").add("s5", people["s5"][8])
    assert len({face.tobytes() for face in embedded}) == 1
    fresh = eigenfaces.Model.fit(edited.gallery, edited.settings)
    assert edited.identify(people["s5"][9]) == fresh.identify(people["s5"][9])


def test_faces_that_were_told_from_bystanders_are_described_once(people, embedded):
    own, other = people["s5"], people["s6"][0]
    photos = [scene((file, 250, 120, 1.6)) for file in own[:6]]
    photos.append(scene((other, 240, 110, 2), (own[6], 30, 160, 1.4)))
    eigenfaces.train(photos, "a" * 7, workers=Workers(parallel=False))
    assert len(embedded) == 8


def test_a_model_of_another_network_is_fitted_again(model, people, tmp_path, embedded, monkeypatch):
    monkeypatch.setenv("EIGENFACES_JOBS", "1")
    model.save(path := tmp_path / "m.npz")
    eigenfaces.load(path)
    assert not embedded
    monkeypatch.setattr(Student, "version", classmethod(lambda cls: "retrained"))
    assert (eigenfaces.load(path).albums, len(embedded)) == (model.albums, 40)
