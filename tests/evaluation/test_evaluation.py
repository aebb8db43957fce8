import json
import shutil

import numpy as np
import pytest
from PIL import Image

import eigenfaces
from eigenfaces import HoldOut, InputError, Model, Settings, Workers
from eigenfaces.describers.deep import Deep
from eigenfaces.evaluation import trials
from eigenfaces.evaluation.metrics import Rate
from eigenfaces.methods import METHODS

CLASSIC = Settings("classic")
IN_TURN = Workers(parallel=False)


@pytest.fixture(scope="module")
def probes(people, tmp_path_factory):
    """Three more photos of each enrolled person, and of two strangers."""
    folder = tmp_path_factory.mktemp("held") / "probes"
    for name in list(people)[:10]:
        (folder / name).mkdir(parents=True)
        for file in people[name][7:]:
            shutil.copy(file, folder / name)
    return folder


@pytest.fixture
def galleries(monkeypatch):
    """The faces that each fit was given."""
    seen, fit = [], Model.fit

    def spy(gallery, *others):
        seen.append(list(gallery))
        return fit(gallery, *others)

    monkeypatch.setattr(Model, "fit", spy)
    return seen


def test_leave_one_out_equals_the_textbook_in_numpy(people):
    files = [file for own in people.values() for file in own[::5]]
    names = np.array([file.parent.name for file in files])
    pixels = np.array([np.asarray(Image.open(file), float).ravel() for file in files])
    expected = []
    for i, probe in enumerate(pixels):
        rest = np.delete(pixels, i, axis=0)
        basis = np.linalg.svd(rest - rest.mean(axis=0), full_matrices=False)[2][:4]
        expected.append(np.delete(names, i)[(((rest - probe) @ basis.T) ** 2).sum(axis=1).argmin()])
    result = eigenfaces.evaluate(
        files, names, settings=Settings("classic", 4), hold_out=HoldOut(leave_one_out=True)
    )
    assert [trial.nearest for trial in result.trials] == expected
    assert 0 < result.rank(1).count == (names == expected).sum() < len(files)
    assert result.confusion_matrix().trace() == result.rank(1).count
    assert list(result.confusion_matrix().sum(axis=1)) == [2] * len(people)
    assert result.cmc == sorted(result.cmc) and result.cmc[-1] == 1


@pytest.mark.parametrize("method", ["robust", "classic"])
def test_a_folder_of_probes_gets_the_answers_of_identify(faces, probes, model, classic, method):
    trained = model if method == "robust" else classic
    result = eigenfaces.evaluate(faces, settings=Settings(method), hold_out=HoldOut(probes=probes))
    assert (len(result.trials), len(result.strangers)) == (24, 6)
    for trial in [*result.trials, *result.strangers]:
        answer = trained.identify(result.collection.photos[trial.probe].source)
        assert (trial.nearest, trial.named) == (answer.candidates[0].name, bool(answer.name))
    fewer = eigenfaces.train(faces, method=method, k=2)
    right = [a.candidates[0].name == a.image.split("/")[-2] for a in fewer.identify_all(probes)]
    assert result.by_k[2].count == sum(right) < result.rank(1).count


def test_no_fit_sees_a_probe_or_a_copy_of_one(faces, tmp_path, galleries):
    folder = shutil.copytree(faces, tmp_path / "faces")
    for file in list(folder.glob("*/1.pgm")):
        Image.open(file).resize((69, 84)).save(file.with_name("1.small.jpg"))
    result = eigenfaces.evaluate(folder, settings=CLASSIC, workers=IN_TURN)
    assert (result.copies, len(result.trials), len(result.strangers)) == (8, 40, 40)
    labels = [{enrolled.photo for enrolled in gallery} for gallery in galleries]
    for own in labels:
        assert all((f"{n}/1.pgm" in own) == (f"{n}/1.small.jpg" in own) for n in result.people)
    everything = {photo.label for photo in result.collection.photos}
    assert sorted(label for own in labels[:5] for label in everything - own) == sorted(everything)
    assert all(trial.own.distance > 0 and trial.own.photo != trial.probe for trial in result.trials)


@pytest.mark.parametrize("method", ["robust", "deep"])
def test_more_folds_describe_no_face_again(faces, monkeypatch, method, network):
    describer = METHODS[method].describer
    described, embed = [], describer.embed
    monkeypatch.setattr(
        describer, "embed", staticmethod(lambda new: described.extend(new) or embed(new))
    )
    files = sorted(faces.glob("*/*"))[:10]
    eigenfaces.evaluate(files, [f.parent.name for f in files], method=method, workers=IN_TURN)
    assert len(described) == len(files)


def test_shuffled_labels_score_as_chance(faces):
    files = sorted(faces.glob("*/*"))
    names = np.random.default_rng(0).permutation([file.parent.name for file in files])
    result = eigenfaces.evaluate(files, names, hold_out=HoldOut(folds=2))
    assert result.rank(1).share < 0.35
    assert 0.3 < result.roc.equal_error_rate < 0.7


def test_workers_and_sampling_leave_the_accuracy_alone(faces, monkeypatch):
    whole = eigenfaces.evaluate(faces, settings=CLASSIC).record()
    assert json.loads(json.dumps(whole, allow_nan=False))["probes"] == 40
    monkeypatch.setattr(trials, "ROC_DISTANCES", 1)
    monkeypatch.setattr(trials, "RANKS", 5)
    sampled = eigenfaces.evaluate(faces, settings=CLASSIC, workers=IN_TURN)
    assert sum(bool(trial.impostors) for trial in sampled.trials) == 5
    for key in ("rank_1", "rank_5", "confusion", "by_k", "strangers_named"):
        assert sampled.record()[key] == whole[key]


def test_a_probe_without_a_face_is_wrong_and_a_copy_is_not_tested(faces, probes, tmp_path):
    folder = shutil.copytree(probes, tmp_path / "probes")
    Image.new("L", (92, 112), 90).save(folder / "s5" / "blank.png")
    shutil.copy(faces / "s6" / "1.pgm", folder / "s5" / "copy.pgm")
    result = eigenfaces.evaluate(faces, settings=CLASSIC, hold_out=HoldOut(probes=folder))
    assert (len(result.trials), result.faceless.count, result.confusion["s5"][None]) == (25, 1, 1)
    assert result.rank(20).count == 24


def test_too_little_to_test_is_refused(people):
    with pytest.raises(InputError, match="nobody has two different photos"):
        eigenfaces.evaluate(people["s5"][:3], "abc", settings=CLASSIC)


def test_somebody_whose_gallery_photos_show_no_face_is_missed_and_no_stranger(
    faces, probes, tmp_path
):
    folder = shutil.copytree(faces, tmp_path / "faces")
    shutil.rmtree(folder / "s5")
    (folder / "s5").mkdir()
    Image.new("L", (92, 112), 90).save(folder / "s5" / "blank.png")
    result = eigenfaces.evaluate(folder, settings=CLASSIC, hold_out=HoldOut(probes=probes))
    assert (len(result.trials), len(result.strangers)) == (24, 6)
    assert (result.per_person["s5"].count, result.per_person["s5"].total) == (0, 3)


@pytest.mark.parametrize("method", list(METHODS))
def test_another_false_match_rate_gives_what_is_foretold(faces, method, request):
    if METHODS[method].describer is Deep:
        request.getfixturevalue("network")
    k = 2 if method == "deep" else 4  # So few components leave some probes near the threshold.
    strict, lax = eigenfaces.evaluate(
        faces,
        methods={str(rate): Settings(method, k, false_match_rate=rate) for rate in (0.001, 0.1)},
        hold_out=HoldOut(per_person=1),
    ).values()

    def named(result):
        return [trial.named for trial in [*result.trials, *result.strangers]]

    assert named(strict.by_false_match_rate[0.1]) == named(lax) != named(strict)
    assert named(lax.by_false_match_rate[0.001]) == named(strict)


def test_one_person_is_tested_against_a_folder_of_strangers(people, tmp_path):
    for i, file in enumerate([*people["s6"][:3], people["s6"][0], people["s5"][0]]):
        shutil.copy(file, tmp_path / f"{i}.pgm")
    alone = eigenfaces.evaluate(people["s5"], "a" * 10)
    assert (alone.named.total, alone.strangers, alone.roc) == (10, [], None)
    assert alone.named.share > 0.7 and "rank 1" not in alone.rates
    result = eigenfaces.evaluate(people["s5"], "a" * 10, hold_out=HoldOut(strangers=tmp_path))
    assert (result.people, result.record()["photos"], result.copies) == (["a"], 10, 0)
    assert result.strangers_named == Rate(0, 3), "less the copy, and the gallery's own photo"
    assert result.roc.area > 0.9
    for name, message in (("missing", "no such folder"), ("4.pgm", "no strangers to test")):
        with pytest.raises(InputError, match=message):
            eigenfaces.evaluate(people["s5"], "a" * 10, hold_out=HoldOut(strangers=tmp_path / name))


def test_pairs_are_scored_by_models_of_other_people(faces, tmp_path, galleries):
    names = sorted(folder.name for folder in faces.iterdir())
    lines = ["2\t3"]
    for a, b in (names[:2], names[2:4]):
        lines += [f"{a}\t1\t2", f"{a}\t3\t4", f"{b}\t1\t2", *(f"{a}\t{i}\t{b}\t{i}" for i in "123")]
    (tmp_path / "pairs.txt").write_text("\n".join(lines))
    result = eigenfaces.evaluate_pairs(faces, tmp_path / "pairs.txt", workers=IN_TURN)
    assert [{e.name for e in gallery} for gallery in galleries] == [
        set(names[2:]),
        set(names[:2] + names[4:]),
    ]
    assert [rate.total for rate in result.sets] == [6, 6]
    assert result.accuracy.share > 0.7 and result.roc.area > 0.9
    assert (result.accepted.total, result.false_accepts.total) == (6, 6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "at least two pairs"),
        ("s5 1 2\ns5 1", "line 2: expected"),
        ("s5 1 2\ns5 1 nobody 2", "line 2: the folder has no photo 2 of 'nobody'"),
        ("s5 1 2\ns5 1 x", "no photo x"),
        ("10 300\ns5 1 2\ns5 1 3", "promises 6000"),
    ],
)
def test_a_bad_pairs_file_is_refused(faces, tmp_path, text, message):
    (tmp_path / "pairs.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        eigenfaces.evaluate_pairs(faces, tmp_path / "pairs.txt")
