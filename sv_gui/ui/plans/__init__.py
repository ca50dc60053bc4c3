"""Saving, opening and running plans."""
