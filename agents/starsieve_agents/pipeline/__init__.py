"""What both runtimes share: ingest, journal entries, the decider, history and dead letters."""
