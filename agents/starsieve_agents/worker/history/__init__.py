"""The history on a worker: a cache of the output topics, and the outbox that destinations read."""
