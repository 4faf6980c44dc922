"""The HTTP API, the same for `serve` and for workers."""
