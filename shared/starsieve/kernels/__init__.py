"""The ground that compiled code stands on."""
