"""Where documents come from, other than a topic or a request: files, feeds and the web."""
