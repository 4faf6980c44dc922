"""The registry: a small store for what must not be in the journal, such as sources, destinations and keys."""
