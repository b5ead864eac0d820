"""Readable rules from piano performances and folk tunes.

Each command has one function here. ``__init__.pyi`` lists the names, for editors and for the
loader, which imports a name's module on first use.
"""

import lazy_loader

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
