"""From the text of a query, of keywords or of an entry to a tree of atoms."""
