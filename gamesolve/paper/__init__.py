"""The results of "Robust Forecast Aggregation" (Arieli, Babichenko and Smorodinsky, 2018), recomputed."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
