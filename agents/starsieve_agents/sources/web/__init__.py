"""Add from Web and Add Websearch: pages fetched for a library."""
