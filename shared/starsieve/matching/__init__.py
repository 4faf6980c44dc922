"""The path of a document: retrieve, score, select and annotate."""
