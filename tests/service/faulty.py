"""A mapping with the faults that a parser may have. A child process can import it."""

import re

from starsieve_agents.pipeline.mapping import FieldMapping


class FaultyMapping(FieldMapping):
    def apply(self, record, outside=None):
        if record["id"] == "raises":
            raise AttributeError("a bug")
        if record["id"] == "spins":
            re.match("(a+)+b", "a" * 100)  # in C, without letting go of the interpreter
        if record["id"] == "swells":
            bytearray(3 * 2**30)
        return super().apply(record, outside)
