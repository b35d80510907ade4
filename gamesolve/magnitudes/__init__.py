"""Aggregate experts' quantile judgments of magnitudes: the model of Merkle and Steyvers, and Cooke's."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
