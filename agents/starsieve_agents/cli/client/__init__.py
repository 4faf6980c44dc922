"""Talks to a running system, over HTTP or Kafka."""
