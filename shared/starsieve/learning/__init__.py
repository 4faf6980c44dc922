"""From a profile's facts to its beliefs."""
