"""Real forecasts: read them from tables, combine them with a guarantee, score them, and fit a scheme to them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
