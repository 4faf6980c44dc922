"""The registry: a small store for what no decision depends on, such as sources, destinations and keys."""
