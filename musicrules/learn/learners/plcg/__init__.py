"""PLCG, Widmer's meta-learner."""
