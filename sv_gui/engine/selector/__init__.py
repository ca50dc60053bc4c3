"""Directs requests among verified devices, by their predicted total time."""
