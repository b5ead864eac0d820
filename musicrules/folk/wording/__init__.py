"""How the features and motifs of tunes are spoken."""
