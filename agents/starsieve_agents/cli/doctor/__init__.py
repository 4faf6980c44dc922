"""Checks of Kafka, Redis and the installed versions, each with the way to mend it."""
