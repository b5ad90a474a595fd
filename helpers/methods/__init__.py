"""Features, augmentation and decoders. Every decoder is a scikit-learn estimator.

The flat names are listed in ``__init__.pyi``. Each is imported when it is first used, so torch
loads only with a network.
"""

import lazy_loader

from helpers.extras import optional_imports

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__getattr__ = optional_imports()(__getattr__)
