"""What the app's card for a face shows beside its name."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from eigenfaces.errors import InputError
from eigenfaces.loader.images import Grey
from eigenfaces.model.answers import Answer, Candidate
from eigenfaces.model.model import Model
from eigenfaces.report.plots.probe import agreement
from eigenfaces.tracking.events import FaceInView
from eigenfaces.web.pictures import data_url
from eigenfaces.web.served import Revision
from eigenfaces.web.uploads import Upload

# An unknown face is a near miss from this confidence. Lower suggests a name for more strangers.
NEAR_MISS = 0.5


def near_miss(face: Answer | FaceInView, picture: Sequence[Answer | FaceInView]) -> str | None:
    """Return the person whom an unknown face nearly matches, unless they are in the picture."""
    if face.status != "unknown" or not face.candidates or (face.confidence or 0) < NEAR_MISS:
        return None
    nearest = face.candidates[0].name
    return None if any(other.name == nearest for other in picture) else nearest


def evidence(current: Revision, framed: Grey, candidates: Sequence[Candidate]) -> dict[str, Any]:
    """Return a face as it was compared, and its candidates with the ids of their photos."""
    return {
        "framed": data_url(Image.fromarray(framed)),
        "candidates": [vars(c) | {"id": current.ids[c.name][c.photo]} for c in candidates],
    }


def region_map(model: Model, upload: Upload) -> dict[str, str]:
    """Return who is nearest a framed face, and the face tinted by where it agrees with them."""
    image = upload.read().image
    if image.size != model.size:
        raise InputError(f"a framed face is of size {model.size}, not {image.size}")
    framed, recogniser = np.asarray(image), model.recogniser
    (ranking,) = recogniser.pipeline.matcher.rank(model.columns([framed]), 1)
    nearest = recogniser.candidates(ranking)
    margin = float(recogniser.pipeline.calibration.margin(ranking.evidence))
    answer = Answer(
        "", "unknown", candidates=nearest, residual=ranking.residual, framed=framed, margin=margin
    )
    (tinted,) = agreement(model, answer)
    return {"name": nearest[0].name, "picture": data_url(Image.fromarray(tinted))}
