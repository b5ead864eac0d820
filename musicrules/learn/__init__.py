"""Rule learning on any table. Nothing here knows of music.

The estimators follow scikit-learn's conventions. Importing it is slow, so each name loads on
first use, and the algorithms behind the estimators do not need it.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
