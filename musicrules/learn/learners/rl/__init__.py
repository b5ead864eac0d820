"""RL, the sequential covering learner of Widmer's Figure 1."""
