"""Real Kafka and Redis on loopback, without Docker: behind `make stack` and the tests."""
