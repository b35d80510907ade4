"""Zero-sum games by linear programming, and robust forecast aggregation."""

import lazy_loader

# The public names are listed in __init__.pyi. They load on first use, which keeps start-up fast.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
