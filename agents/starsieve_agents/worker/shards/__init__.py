"""A shard on Kafka and Redis: its transactions, its snapshots, and how it changes hands."""
