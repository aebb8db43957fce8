"""How alike faces are, with no model: a network's embeddings, and the priors to judge them."""

from collections.abc import Sequence

from eigenfaces.describers.base import Describer
from eigenfaces.describers.embeddings import Embedder
from eigenfaces.finder.faces import Face
from eigenfaces.finder.frame import Frame
from eigenfaces.methods import Method
from eigenfaces.pca import Floats
from eigenfaces.support.workers import Workers


class Likeness:
    """Describes faces for comparing them with each other.

    Attributes:
        describer: the last one used, which a fit can take over so as not to repeat its work.
    """

    def __init__(self, method: Method, workers: Workers, earlier: Describer | None = None) -> None:
        self._method, self._workers, self.describer = method.without_gallery, workers, earlier
        self.priors = self._method.priors

    def describer_for(self, frame: Frame, faces: Sequence[Face]) -> Describer:
        """Return a describer that is ready for these faces, and keep its work for the next."""
        self.describer = self._method.describer.fit(frame, faces, self._workers, self.describer)
        return self.describer

    def rows(self, faces: Sequence[Face], frame: Frame | None = None) -> Floats:
        """Return the faces' embeddings as rows (n, m), in `frame` or else in the method's own."""
        describer = self.describer_for(frame or self._method.frame, faces)
        assert isinstance(describer, Embedder)
        return describer.gallery_rows()
