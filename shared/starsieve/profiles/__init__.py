"""A profile's facts: its definition, its judgements and its deliveries."""
