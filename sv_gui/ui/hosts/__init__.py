"""Choosing another machine, and logging in to it."""
