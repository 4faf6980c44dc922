"""How to reach Kafka and Redis: addresses, security, topic names and rights."""
