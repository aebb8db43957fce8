from dataclasses import replace

import numpy as np
import pytest
from pictures import grey, held_out, noise, scene, strangers
from PIL import Image, ImageDraw

import eigenfaces
from eigenfaces.finder import detection
from eigenfaces.model.recogniser import Question

every = pytest.mark.parametrize("fitted", ["model", "deep", "classic", "fisher"], indirect=True)


@pytest.fixture
def fitted(request):
    return request.getfixturevalue(request.param)


def named(model, files, **options):
    return np.mean([answer.status == "match" for answer in model.identify_all(files, **options)])


def test_classic_ranks_as_the_textbook_does(faces, people):
    files = sorted(faces.glob("*/*"))
    a = np.array([grey(file).ravel() for file in files], float).T
    mean = a.mean(axis=1, keepdims=True)
    basis = np.linalg.svd(a - mean, full_matrices=False)[0][:, :20]
    scores = basis.T @ (a - mean)
    model = eigenfaces.train(faces, method="classic", k=20)
    for _, probe in held_out(people):
        distances = np.square(scores - basis.T @ (grey(probe).reshape(-1, 1) - mean)).sum(axis=0)
        expected = {}
        for i in distances.argsort():
            expected.setdefault(files[i].parent.name, i)
        found = model.identify(probe, top=8).candidates
        assert [faces / c.photo for c in found] == [files[i] for i in expected.values()]
        assert [c.distance for c in found] == pytest.approx(
            distances[list(expected.values())], rel=1e-3
        )


def test_robust_names_people_even_in_side_light(model, people):
    names, files = zip(*held_out(people), strict=True)
    lit = [(grey(file) * np.linspace(0.1, 1, 92)).astype(np.uint8) for file in files]
    for probes in (files, lit):
        assert np.mean([a.name for a in model.identify_all(probes)] == np.array(names)) >= 0.85


@every
def test_strangers_are_unknown_but_still_ranked(fitted, orl):
    """The rate is an average, since one gallery may hold a stranger's look-alike."""
    answers, rng = [], np.random.default_rng(0)
    for turn in range(6):
        names = rng.choice([name for name in orl if len(orl[name]) >= 5], 8, replace=False)
        files = [file for name in names for file in orl[name][:5]]
        model = eigenfaces.train(files, names.repeat(5), settings=fitted.settings)
        answers += model.identify_all(strangers(orl, model)[turn % 2 :: 2])
    assert np.mean([answer.status == "unknown" for answer in answers]) >= 0.97
    assert all(len(answer.candidates) == 3 for answer in answers)


@pytest.mark.parametrize("method", ["robust", "classic", "fisher"])
@pytest.mark.parametrize("kind", ["one photo", "one person", "one each", "copies", "one sitting"])
def test_the_threshold_holds_in_thin_galleries(orl, people, method, kind):
    size = 1 if kind in ("one photo", "one person") else 4
    albums = {
        "one person": lambda files: files[:5],
        "copies": lambda files: files[:1] * 5,
        "one sitting": lambda files: [
            np.maximum(grey(files[0]), 4) - noise(i) // 64 for i in range(8)
        ],
    }
    album, rates = albums.get(kind, lambda files: files[:1]), []
    for first in (0, 4, 8):
        names = list(people)[first : first + size]
        pairs = [(photo, name) for name in names for photo in album(people[name])]
        model = eigenfaces.train(*zip(*pairs, strict=True), method=method)
        rates.append(named(model, strangers(orl, model)[::3]))
        assert model.identify(people[names[0]][0]).name == names[0]
    assert np.mean(rates) <= 0.03


@pytest.mark.parametrize("method", ["robust", "classic"])
@pytest.mark.parametrize("rate", [0.1, 0.3])
def test_the_false_match_rate_is_the_share_of_strangers_named(orl, method, rate):
    """Half of the people are enrolled, and the rest are strangers. One split can be far off."""
    shares, rng = [], np.random.default_rng(0)
    for turn in range(8):
        half = rng.permutation(list(orl))[: len(orl) // 2]
        pairs = list(zip(*[(file, name) for name in half for file in orl[name][:4]], strict=True))
        given = {"false_match_rate": rate}
        in_training, later = (given, {}) if turn % 2 else ({}, given)
        model = eigenfaces.train(*pairs, method=method, **in_training)
        shares.append(named(model, strangers(orl, model)[::2], **later))
    assert np.mean(shares) == pytest.approx(rate, rel=0.4)


def test_sunglasses_are_not_an_identity(orl, model):
    def shaded(file):
        picture = Image.fromarray(model.identify(file).framed)
        for left in (10, 43):
            ImageDraw.Draw(picture).ellipse((left, 26, left + 27, 46), fill=12)
        return picture

    names = list(orl)
    pictures = [shaded(orl[names[0]][0])]
    pictures += [model.identify(orl[name][0]).framed for name in names[1:20]]
    gallery = eigenfaces.train(pictures, names[:20])
    others = [shaded(file) for name in names[20:] for file in orl[name][:2]]
    answers = [answer for answer in gallery.identify_all(others) if answer.candidates]
    assert len(gallery.people) == 20 and len(answers) > 25
    assert sum(answer.status == "match" for answer in answers) <= 1


def test_an_illegible_face_needs_more_evidence_and_is_never_enrolled(model, people, monkeypatch):
    monkeypatch.setattr(detection, "LEGIBLE_WIDTH", 40)
    tiny = scene((people["s5"][0], 300, 200, 0.3))
    face = replace(model.faces_in(people["s5"][0])[0], legible=False)
    stranger = list(people.values())[9][0]
    lax = next(
        r for r in np.geomspace(0.01, 0.99, 20) if named(model, [stranger], false_match_rate=r)
    )
    hard = replace(model.faces_in(stranger)[0], legible=False)
    assert model.recogniser.answer_faces([("", hard)], Question(1, None, lax))[0].name is None
    verdict = model.compare_faces([([face], [face])])[0].verdict
    assert (verdict.same, verdict.legible) == (False, False)
    with pytest.raises(eigenfaces.ImageError, match="too small"):
        model.add("s5", tiny)


def test_min_face_leaves_out_smaller_faces(model, people):
    pair = scene((people["s5"][0], 60, 100, 2), (people["s6"][0], 450, 200, 0.5))
    assert [len(list(model.identify_all(pair, min_face=size))) for size in (None, 100)] == [2, 1]


def test_one_person_alone_is_recognised(people):
    shares = [named(eigenfaces.train(own[:5], ["me"] * 5), own[5:]) for own in people.values()]
    assert np.mean(shares) >= 0.9


@every
def test_a_given_threshold_applies_to_the_printed_distance(fitted, orl):
    probe = strangers(orl, fitted)[0]
    distance = fitted.identify(probe).candidates[0].distance
    assert fitted.identify(probe, threshold=distance).status == "match"
    assert fitted.identify(probe, threshold=distance * 0.999).status == "unknown"


@every
def test_the_models_threshold_is_the_one_that_decides(fitted, orl):
    """Under a network it is a typical face's, and each face's own is a little more or less."""
    play = 0 if fitted.counts_residual else 0.15
    for answer in fitted.identify_all([files[-1] for files in orl.values()]):
        measure = answer.candidates[0].distance + fitted.counts_residual * answer.residual
        if abs(measure / fitted.threshold - 1) >= play:
            assert (measure <= fitted.threshold) == (answer.status == "match")


@pytest.mark.parametrize("by", ["false_match_rate", "threshold"])
def test_of_two_faces_that_match_one_person_the_better_has_the_name(model, orl, people, by):
    def alone(file):
        return model.identify(scene((file, 240, 110, 2)))

    twin = max(strangers(orl, model)[::5], key=lambda file: alone(file).margin)
    nearest = alone(twin).candidates[0]
    lax = {by: 0.9 if by == "false_match_rate" else 1.2 * nearest.distance}
    assert model.identify(scene((twin, 240, 110, 2)), **lax).name == nearest.name
    crowd = scene((twin, 240, 110, 2), (people[nearest.name][0], 30, 160, 1.4))
    assert [answer.name for answer in model.identify_all(crowd, **lax)] == [None, nearest.name]
    assert next(model.identify_all([scene((twin, 240, 110, 2)), crowd], **lax)).name == nearest.name


def test_a_collage_names_one_person_twice(model, people):
    collage = scene((people["s5"][0], 50, 100, 1.6), (people["s5"][1], 350, 100, 1.6))
    assert [answer.name for answer in model.identify_all(collage)] == ["s5", "s5"]


@every
def test_a_batch_equals_one_at_a_time(fitted, people):
    files = [file for _, file in held_out(people)]
    for file, batched in zip(files, fitted.identify_all(files), strict=True):
        alone = fitted.identify(grey(file))
        assert (alone.name, alone.candidates[0].photo) == (
            batched.name,
            batched.candidates[0].photo,
        )
        assert alone.candidates[0].distance == pytest.approx(
            batched.candidates[0].distance, rel=1e-3
        )


@every
def test_regions_sum_to_the_distance_that_decided(fitted, people):
    answer = fitted.identify(held_out(people)[0][1])
    for candidate in answer.candidates:
        parts = fitted.explain(answer, candidate.name)
        assert parts.shape == answer.framed.shape
        assert parts.sum() == pytest.approx(candidate.distance, rel=1e-3, abs=1e-3)
