"""The filter: theta, a star cover for each profile, and the rules that decide."""
