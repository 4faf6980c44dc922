"""Everything served over HTTP: the API, access to it, and the dashboard."""
