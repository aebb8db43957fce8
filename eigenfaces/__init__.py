"""Face recognition by principal component analysis.

    model = eigenfaces.train("faces")
    model.save("eigenfaces.npz")
    eigenfaces.load("eigenfaces.npz").identify("probe.png")

`__init__.pyi` lists the public names. Each is imported when first used, so that a command pays only
for what it needs.
"""

import lazy_loader

__version__ = "0.3.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
