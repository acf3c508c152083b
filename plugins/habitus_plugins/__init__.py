"""The plugins that come with Habitus. They use only the public names of `habitus`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
