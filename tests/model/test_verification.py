import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from pictures import grey, noise, scene

import eigenfaces


@pytest.fixture(params=["a model", "no model"])
def verify(request, model):
    return model.verify if request.param == "a model" else eigenfaces.verify


def test_it_works_for_people_who_are_not_enrolled(verify, people):
    albums = list(people.values())[8:]
    same = [verify(a, b) for files in albums for a, b in itertools.pairwise(files[:5])]
    different = [verify(a[0], b[0]) for a, b in itertools.combinations(albums, 2)]
    assert np.mean([verdict.same for verdict in same]) >= 0.6
    assert not any(verdict.same for verdict in different)
    assert min(v.confidence for v in same if v.same) > max(v.confidence for v in different)


def test_it_is_symmetric_and_names_a_picture_with_no_face(verify, classic, people):
    a, b = people["s5"][:2]
    for each in (verify, classic.verify):
        assert each(a, b).distance == pytest.approx(each(b, a).distance, rel=1e-4)
        assert each(a, a).same
        with pytest.raises(eigenfaces.ImageError, match="no face"):
            each(a, noise())


def test_every_face_of_a_group_photo_is_tried(verify, people):
    own, other, absent = (files[0] for files in list(people.values())[8:11])
    group = scene((other, 240, 110, 2), (own, 30, 160, 1.4))
    verdict = verify(own, group)
    assert (verdict.same, verdict.faces, verdict.boxes[1].right < 200) == (True, (1, 2), True)
    assert not verify(absent, group).same


def test_the_command_needs_no_model_and_speaks_of_a_group(run, people, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scene((people["s6"][0], 240, 110, 2), (people["s5"][0], 30, 160, 1.4)).save("group.png")
    done = run("verify", people["s5"][0], "group.png", "--format", "json")
    assert json.loads(done.stdout)["same"]
    assert "group.png shows 2 faces" in done.stderr
    assert "no model at" in run("verify", "group.png", "group.png", "--model", "typo").stderr
    assert "needs a model" in run("verify", "group.png", "group.png", "--method=classic").stderr


def test_pairs_are_scored_by_the_rule_that_verify_uses(faces, model, tmp_path, monkeypatch):
    names, models, fit = sorted(p.name for p in faces.iterdir()), [], eigenfaces.Model.fit
    lines = [f"{a} 1 4\n{a} 2 {b} 3\n" for a, b in itertools.pairwise(names[:5])]
    (tmp_path / "pairs.txt").write_text("2 2\n" + "".join(lines))
    pairs = [[model.faces_in(faces / n / f"{i}.pgm") for i in (1, 4)] for n in names[:4]]
    # The rate at which the middle of the true pairs lies on the threshold.
    rate = 0.01 * np.exp(-np.median([each.margin for each in model.compare_faces(pairs)]))
    monkeypatch.setattr(eigenfaces.Model, "fit", lambda *a: models.append(fit(*a)) or models[-1])
    options = {"false_match_rate": rate, "workers": eigenfaces.Workers(parallel=False)}
    result = eigenfaces.evaluate_pairs(faces, tmp_path / "pairs.txt", **options)
    said = [
        models[i // 2].verify(Path(faces, name, "1.pgm"), Path(faces, name, "4.pgm")).same
        for i, name in enumerate(names[:4])
    ]
    assert 0 < result.accepted.count == sum(said) < 4


def test_a_covered_face_is_at_no_distance_from_itself(people):
    masked = grey(people["s5"][0])
    masked[66:100, 18:76] = 215
    assert eigenfaces.verify(masked, masked).distance == pytest.approx(0, abs=1e-5)


def test_a_verdict_or_an_answer_is_true_only_for_a_match(model, people):
    ada, again, other = *people["s5"][:2], people[list(people)[-1]][0]
    assert eigenfaces.verify(ada, again) and not eigenfaces.verify(ada, other)
    answers = [*model.identify_all([ada, other, np.zeros((200, 200), np.uint8), b"junk"])]
    assert {each.status: bool(each) for each in answers} == {
        "match": True,
        "unknown": False,
        "no_face": False,
        "error": False,
    }
