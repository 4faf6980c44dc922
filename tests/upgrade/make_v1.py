"""Makes the fixtures in `v1/` that are missing. It needs the code of commit ce210e6, which wrote version 1:

git worktree add /tmp/v1 ce210e6
PYTHONPATH=/tmp/v1/shared:/tmp/v1/agents:tests python -m upgrade.make_v1
"""

import subprocess
from pathlib import Path

import msgspec

import starsieve
from upgrade import scenario, stored

COMMIT = "ce210e6"


def filter_parts(filler, similarity):
    sieve = starsieve.Filter(similarity)
    documents, decisions = scenario.play(sieve, filler)
    names = sieve.profile_ids()
    assert sieve._profiles["drift"].judgements["turns"].any(), "the change of interest went unnoticed"
    return {
        "common": sieve.common_parts(),
        "profiles": {name: sieve.profile_parts(name) for name in names},
        "documents": documents,
        "documents_seen": sieve.documents_seen,
        "decisions": msgspec.json.decode(msgspec.json.encode(decisions)),
        "definitions": {name: msgspec.to_builtins(sieve.profile(name)) for name in names},
        "reports": {name: msgspec.to_builtins(sieve.report(name)) for name in names},
    }


MAKERS = {
    "filter": lambda: filter_parts(4100, "cosine"),
    "filter-young": lambda: filter_parts(0, "information"),
}

if __name__ == "__main__":
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=Path(starsieve.__file__).parent, text=True)
    if not head.startswith(COMMIT):
        raise SystemExit(__doc__)
    for name, make in MAKERS.items():
        if not any(stored.FOLDER.glob(f"{name}.*")):
            stored.save(name, make())
