"""What a profile demands of a document: its query, word lists, watch list, fields and languages."""
