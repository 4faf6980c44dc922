"""Multi-type features based reinforcement clustering (Huang and others, WISE 2004), and its improved default."""
