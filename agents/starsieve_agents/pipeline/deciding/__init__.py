"""From journal entries to published decisions and stored state, the same under `serve` and `worker`."""
