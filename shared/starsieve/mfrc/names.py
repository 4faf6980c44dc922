"""The choices that `cluster_pages` offers. Apart from it, so that the command line can list them without loading it."""

METHODS = ("reinforced", "fc", "fs-ig", "fs-chi", "avg", "single")
PAPER_VIEWS = ("content", "url", "anchors")
BUILT_IN_VIEWS = (*PAPER_VIEWS, "title", "embedding")
MOST_CLUSTERS = 500
