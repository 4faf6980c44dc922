"""Libraries kept in a folder, and their HTTP routes."""
