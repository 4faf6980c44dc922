"""What lets any worker answer for the whole deployment."""
