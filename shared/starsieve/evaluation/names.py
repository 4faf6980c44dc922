"""The methods that can be compared. Apart from them, so that the command line can list them without loading them."""

from starsieve.mfrc.names import METHODS

FILTERING_METHODS = ("default", "star", "moving-clus", "static-clus", "moving-cent", "static-cent")
CLUSTERING_METHODS = (*METHODS, "lrc", "lrp")
