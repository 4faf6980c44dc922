"""The Faust agents and the table of profiles: ingest, the periodic ticks and the clusterer."""
