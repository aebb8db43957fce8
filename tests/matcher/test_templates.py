import numpy as np
import pytest
from pictures import held_out, scene

import eigenfaces


@pytest.mark.parametrize("options", [{}, {"k": 10}, {"method": "deep"}], ids=str)
def test_numpy_repeats_a_ranking_from_the_model_file(people, tmp_path, options, request):
    if options.get("method"):
        request.getfixturevalue("network")
    pairs = [
        (scene((f, 250, 120, 1.6)), name) for name in list(people)[:6] for f in people[name][:3]
    ]
    model = eigenfaces.train(*zip(*pairs, strict=True), **options)
    model.save(tmp_path / "m.npz")
    with np.load(tmp_path / "m.npz") as file:
        mean, basis, names = file["mean"], file["basis"], file["names"]
        references = (file["matcher_templates"] - mean) @ basis
    for _, photo in held_out(people)[::8]:
        probe = scene((photo, 250, 120, 1.6))
        scores = (eigenfaces.embed(probe, model.settings.method) - mean) @ basis
        distances = np.square(references - scores).sum(axis=1)
        found = model.identify(probe, top=6).candidates
        assert [c.name for c in found] == names[distances.argsort()].tolist()
        assert [c.distance for c in found] == pytest.approx(np.sort(distances), rel=1e-3)


def test_a_distance_means_the_same_in_any_gallery(model, people):
    alone, probe = eigenfaces.train(people["s5"][:5], ["s5"] * 5), people["s12"][9]
    (own,) = alone.identify(probe).candidates
    among = next(c for c in model.identify(probe, top=8).candidates if c.name == "s5")
    assert own.distance == pytest.approx(among.distance, rel=1e-3)
    assert not alone.identify(probe, threshold=alone.threshold)
