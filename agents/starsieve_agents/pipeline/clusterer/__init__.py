"""The periodic agent that clusters windows of pages, the same under `serve` and `worker`."""
