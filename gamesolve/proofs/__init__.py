"""Proved bounds on the value of a game, as certificates that anyone can check."""

import lazy_loader

# The verifier must load without the prover, which uses the solver.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
