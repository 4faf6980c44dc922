"""Measure filtering and clustering on labelled documents."""
