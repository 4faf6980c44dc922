"""The stated limits on input. They lie above real use, and input past them is refused."""

RECORD_BYTES = 32 * 2**20
TEXT_CHARACTERS = 16 * 2**20
NESTING = 32
ID_CHARACTERS = 2048  # ids are often URLs
PROFILE_ID_CHARACTERS = 256
URL_CHARACTERS = 8192
META_BYTES = 64 * 2**10  # copied to every decision
KEYWORD_CHARACTERS = 20_000
EXAMPLES = 1000  # and as many counter-examples
PHRASES = 10_000  # in each of must and must_not
WATCHED = 100_000  # entries of always
QUERY_CHARACTERS = 1_000_000
LANGUAGES = 200
PHRASE_CHARACTERS = 1000
CONDITIONS = 100
