"""The common state, which depends on the documents alone: seen ids, recent documents, the sample and statistics."""
