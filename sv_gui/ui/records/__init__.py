"""The Records tab: history, catalogue and comparisons."""
