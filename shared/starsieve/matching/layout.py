"""A profile's state as flat records, for kernels. What is stored of these is derived, and carries a fingerprint."""

import numpy as np

from starsieve.text.records import DIMENSIONS

VERTICES = 128  # in a profile's graph
UNJUDGED_VERTICES = 40
JUDGED_VERTICES = VERTICES - UNJUDGED_VERTICES

# What a document is scored by. The first six have a direction among embeddings, and the last three of those are the
# centroids of the traffic that ranks highest. SIMILARITY is what theta applies to, and BLEND the best ranking.
LINEAR, KEYWORD_CLOSENESS, QUERY_CLOSENESS, NARROW, MIDDLE, BROAD, KEYWORDS, QUERY, SIMILARITY, BLEND = range(10)
DIRECTIONS, SCORES = KEYWORDS, BLEND + 1
BLEND_WEIGHTS = np.array([0.45, 0, 0.25, 0, 0.15, 0, 0, 0.15, 0, 0], np.float32)  # of the z-scores
LINEAR_START = 2.0  # the linear model starts from the keywords, times this
RANKED = (SIMILARITY, BLEND)  # the scores whose quantiles are kept
TAIL_SHARES = 2.0 ** -np.arange(1, 11)  # the shares of traffic that lie above each stored quantile
LEVELS, LEVELS_PER_BIT = 32, 2  # bins of the blend's rank, in which judgements are counted
TOPIC_TRAITS, READER_TRAITS = 39, 12  # the features that change with each fit, and with each judgement
TRAITS = TOPIC_TRAITS + READER_TRAITS
FIRST_UNITS = 64
REJECTED, UNJUDGED, RELEVANT = -1, 0, 1

TERM = np.dtype([("term", "<u4"), ("weight", "<f4")])
KEYWORD = np.dtype([("term", "<u4"), ("weight", "<f4"), ("word", "<i2"), ("kind", "<i2"), ("row", "<i4")])

BELIEFS = np.dtype(
    [
        ("theta", "<f4"),
        ("sigma", "<f4"),
        ("cut", "<f4"),
        ("embedding_share", "<f4"),  # of the similarity
        ("by_stars", "?"),  # the paper's rule, once there is a relevant document to start from
        ("keeps_candidates", "?"),  # in the graph
        ("emits_candidates", "?"),
        ("query_alone", "?"),
        ("favours_recall", "?"),
        ("has_lessons", "?"),
        ("has_judgements", "?"),
        ("names_identifiers", "?"),
        ("language", "<u4"),  # of the keywords
        ("query_size", "<i4"),  # its terms are the query, then the linear model's hash table
        ("bias", "<f4"),
        ("direction_lengths", "<f4", DIRECTIONS),
        ("directions", "i1", (DIRECTIONS, DIMENSIONS)),
        ("means", "<f4", SCORES),  # of each score over ordinary traffic
        ("deviations", "<f4", SCORES),
        ("ways", "<f4", SCORES),  # from the mean to the top 64th
        ("quantiles", "<f4", (len(RANKED), len(TAIL_SHARES))),
        ("context", "<f4", FIRST_UNITS),  # what the traits add to the network's first layer
        ("curiosity", "<f4"),  # by what share the cut is lowered, to learn from a few doubtful deliveries
        ("impatience", "<f4"),  # how fast the cut falls while a new profile delivers nothing
        ("allowance", "<f4"),  # the number of wrong deliveries by which both have halved
        ("judged", "<i4", (2, 2)),  # by whether they were delivered, and relevant
        ("outdated", "<i8"),  # deliveries before the reader's interest last changed
        ("verdicts", "<f4", (LEVELS + 1, 2)),  # rejected and relevant documents below each level
        ("curve", "<f4", LEVELS),  # the share of relevant ones that they imply at each level
        ("traits", "<f4", TRAITS),
        ("unlearned", "<i4"),  # judgements since the last fit
        ("fitted", "<i8"),  # positions in the stream
        ("due", "<i8"),
    ],
    align=True,
)
ACTIVITY = np.dtype(
    [
        ("candidates", "<i8"),
        ("deliveries", "<i8"),
        ("last_delivery", "<i8"),  # a position
        ("last_judged", "<i8"),  # the number of deliveries then
        ("joins", "<i8"),
        ("vertex_count", "<i4"),
        ("centres", "<u8", VERTICES // 64),
        ("degrees", "<i4", VERTICES),
        ("links", "<u8", (VERTICES, VERTICES // 64)),
    ],
    align=True,
)

# In these rows `slot` is a place in the pool.
VERTEX = np.dtype(
    [
        ("slot", "<i8"),
        ("key", "<i8"),
        ("joined", "<i8"),
        ("score", "<f4"),
        ("judged", "i1"),
        ("tag", "?"),  # what the rule made of it
        ("delivered", "?"),
        ("decided", "?"),  # not so if only an example or feedback brought it
    ]
)
DELIVERY = np.dtype(
    [("brief", "<u8"), ("key", "<i8"), ("revision", "<i8"), ("original", "<i8"), ("slot", "<i4"), ("score", "<f4")]
)

# Where each profile's arrays lie, for kernels that visit many profiles.
ARRAYS = {"terms": TERM, "keywords": KEYWORD, "vertices": VERTEX, "log": DELIVERY}
ADDRESSES = np.dtype([(field, "i8") for name in ARRAYS for field in (name, f"{name}_size")])

# How it went with one pair of document and profile. From RULE on, the stages that turn a candidate down.
DELIVERED, THETA, KNOWN_TEXT, RULE, ECHO, NEIGHBOUR = range(6)
BY_SCORE, BY_QUERY, BY_WATCH_LIST, BY_EXPLORING = range(4)
WHY_TERMS = 5
OUTCOME = np.dtype(
    [
        ("page", "i4"),
        ("row", "i4"),  # the profile's
        ("watched", "?"),
        ("queried", "?"),
        ("emits_candidates", "?"),
        ("stage", "i1"),
        ("reason", "i1"),
        ("novel", "?"),
        ("is_centre", "?"),
        ("similarity", "f4"),
        ("score", "f4"),
        ("level", "f4"),
        ("star_size", "i4"),
        ("centre", "i4"),  # slots
        ("like", "i4"),
        ("original", "i8"),  # the revision of the delivery that it repeats, or 0
        ("terms", "i4", WHY_TERMS),  # one more than the rows, in the analyses, of those that count most; then zeros
    ],
    align=True,
)
