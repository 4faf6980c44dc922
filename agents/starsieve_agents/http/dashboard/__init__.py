"""The pages that a browser shows, and the routes that only they need."""
