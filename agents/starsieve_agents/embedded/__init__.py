"""`starsieve serve`: the whole system in one process, with SQLite as journal, snapshot store and output."""
