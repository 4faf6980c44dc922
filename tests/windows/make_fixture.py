"""Save the clusterer's state for a new format: `python -m windows.make_fixture FILE`, in the tests folder."""

import sys
from pathlib import Path

from mfrc.made_up import pages_on
from starsieve_agents.pipeline.clusterer.follower import Clusterer
from windows.test_clusterer import MINUTE, follow, journal

clusterer = Clusterer(MINUTE)
follow(clusterer, journal(pages_on("ab")[0], pages_on("bc", seed=1)[0]), until=9)
Path(sys.argv[1]).write_bytes(clusterer.state())
