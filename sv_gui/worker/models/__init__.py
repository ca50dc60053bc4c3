"""A model case: finding its files, admitting it, checking it and timing it."""
