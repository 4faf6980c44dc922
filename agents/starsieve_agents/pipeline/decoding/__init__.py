"""From a record's bytes and headers to plain values: JSON, a schema registry's formats, and CloudEvents."""

from starsieve_agents.pipeline.decoding.json_values import decode
from starsieve_agents.pipeline.decoding.records import Decoder, Record, as_text

__all__ = ["Decoder", "Record", "as_text", "decode"]
