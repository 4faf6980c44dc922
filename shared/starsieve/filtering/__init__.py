"""The filter, which directs all the rest, and its answers to questions."""
