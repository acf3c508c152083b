"""Compare flat and hierarchical theories of habit on the same experiments and the same data."""

import lazy_loader

# `__init__.pyi` lists the public names. Each is imported when first used, for a quick start.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
