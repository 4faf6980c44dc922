"""State as named parts of bytes: their formats, their migrations, and what a store already holds."""
