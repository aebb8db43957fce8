import numpy as np
import pytest
from pictures import grey, scene
from PIL import ImageFilter

import eigenfaces


@pytest.fixture
def photos(people):
    sharp, other = (scene((file, 250, 120, 1.6)) for file in people["s5"][:2])
    return sharp, other.filter(ImageFilter.GaussianBlur(6))


def test_a_blurred_face_is_not_learned_from_but_is_still_answered(photos):
    with pytest.warns(UserWarning, match=r"image 2 \(the face is too blurred"):
        model = eigenfaces.train(photos, "aa")
    assert model.people == {"a": 1}
    assert model.identify(photos[1]).candidates
    with pytest.raises(eigenfaces.ImageError, match="too blurred"):
        model.add("a", photos[1])


def test_the_textbook_methods_learn_from_it(photos):
    assert eigenfaces.train(photos, "aa", method="classic").people == {"a": 2}


def test_dim_and_side_lit_faces_are_not_blurred(orl):
    lights = [0.15, np.linspace(0.1, 1, 92)]
    dim = [(grey(own[0]) * lights[i % 2]).astype(np.uint8) for i, own in enumerate(orl.values())]
    assert len(eigenfaces.train(dim, range(len(dim))).gallery) == len(dim)
