"""The Selector tab."""
