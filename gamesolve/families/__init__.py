"""Families of structures, one a file, and the best responses that they share."""
