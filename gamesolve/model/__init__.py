"""Structures, mixtures, losses and games, on NumPy alone."""
