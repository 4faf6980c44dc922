"""Finds the atoms of all profiles in pages. `finder` joins the finders of each kind."""
