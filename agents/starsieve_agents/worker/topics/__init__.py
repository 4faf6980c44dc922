"""Plain Kafka clients: their settings, the list of topics, and the journal."""
