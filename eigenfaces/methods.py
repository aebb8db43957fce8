"""The methods. Each runs the same pipeline, and differs only by its row in this table.

    picture → faces → framed face → column (describer) → scores (μ, U_k) → ranking (matcher)

Nothing outside this module asks which method it has: it asks the row for what it needs.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from eigenfaces.describers.base import Describer
from eigenfaces.describers.deep import Deep
from eigenfaces.describers.embeddings import LENGTH
from eigenfaces.describers.pixels import Pixels
from eigenfaces.describers.student import Student
from eigenfaces.finder.frame import FACE_FRAME, HEAD_FRAME, Frame
from eigenfaces.matcher.base import Matcher
from eigenfaces.matcher.calibration import Priors
from eigenfaces.matcher.fisher import FisherMatcher
from eigenfaces.matcher.neighbour import NeighbourMatcher
from eigenfaces.matcher.templates import TemplateMatcher

MethodName = Literal["robust", "deep", "classic", "fisher"]


@dataclass(frozen=True)
class Method:
    """One way to recognise faces.

    Attributes:
        summary: what it is for, as `--help` says it.
        describer: makes the columns.
        matcher: ranks people by the columns' scores.
        priors: what the matcher assumes of strangers before a gallery's own trials say more.
        k: the components kept unless the user chooses. Past it, only the model's size grows.
        frame: how a face from a photo is cut out.
        stronger: the method to suggest where this one would leave many people unnamed.
        trusts_crops: whether ready-made crops are taken exactly as they are, with no search for a
            face and no alignment.
    """

    summary: str
    describer: type[Describer]
    matcher: type[Matcher]
    priors: Priors
    k: int
    frame: Frame = FACE_FRAME
    stronger: MethodName | None = None
    trusts_crops: bool = False

    @property
    def matches_pixels(self) -> bool:
        """Whether columns are grey levels, so that the basis holds the eigenfaces themselves."""
        return self.describer is Pixels

    @property
    def without_gallery(self) -> "Method":
        """This method or, if it needs a gallery to say how alike two faces are, the default."""
        return self if self.priors.cohort else METHODS[DEFAULT_METHOD]


# `scripts/fit_priors.py` writes this file.
PRIORS_FILE = Path(__file__).with_name("priors.json")
_FITTED = json.loads(PRIORS_FILE.read_bytes())

METHODS: dict[MethodName, Method] = {
    "robust": Method(
        summary="needs no download, and is fast",
        describer=Student,
        matcher=TemplateMatcher,
        priors=Priors(people=8, cohort="robust", **_FITTED["robust"]),
        k=LENGTH,
        stronger="deep",
    ),
    "deep": Method(
        summary="is the most accurate on everyday photos (the 'deep' extra)",
        describer=Deep,
        matcher=TemplateMatcher,
        priors=Priors(people=30, cohort="deep", **_FITTED["deep"]),
        k=LENGTH,
        frame=HEAD_FRAME,
    ),
    "classic": Method(
        summary="is the textbook method on raw pixels",
        describer=Pixels,
        matcher=NeighbourMatcher,
        priors=Priors(people=1.5, **_FITTED["classic"]),
        k=150,
        trusts_crops=True,
    ),
    "fisher": Method(
        summary="is Fisherfaces, which adds LDA to it",
        describer=Pixels,
        matcher=FisherMatcher,
        priors=Priors(people=1.5, **_FITTED["classic"]),
        k=300,
        trusts_crops=True,
    ),
}
DEFAULT_METHOD: MethodName = "robust"
# The method that reports set beside the chosen one.
TEXTBOOK_METHOD: MethodName = "classic"
