"""The Faust worker: input topics to the journal, and the journal to decisions, snapshots and clusters."""
