"""The information organisation system of section 3.1 of the star paper."""
