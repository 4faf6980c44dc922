"""Windows of a stream of pages, and their clusters from one window to the next."""
