"""English words that say nothing about a topic. Those of other languages are in `language_data`."""

STOP_WORDS = frozenset(
    """
    a about above across after again against all almost along already also although always am among an and another any
    anyone anything are aren around as at be became because become been before behind being below between both but by
    can cannot could couldn d did didn do does doesn doing don done down during each either else enough etc even ever
    every few for from further get got had hadn has hasn have haven having he her here hers herself him himself his how
    however i if in into is isn it its itself just ll m many may me might more most much must my myself neither never
    no nor not nothing now of off often on once one only onto or other others otherwise our ours ourselves out over own
    per perhaps quite rather re really s same several shall she should shouldn since so some someone something still
    such t than that the their theirs them themselves then there therefore these they this those though through thus to
    together too toward towards under until up upon ve very via was wasn we well were weren what whatever when where
    whether which while who whom whose why will with within without would wouldn yet you your yours yourself
    """.split()  # noqa: SIM905 (a list of strings would take four times the room)
)
CONJUNCTIONS = frozenset(["and", "or", "und", "oder", "et", "ou", "y", "o", "e", "и"])  # as in "Windows 10 and 11"
