"""Which route through the repeats was played, and which note is which.

Apart from the weights of the confidence, the costs and thresholds were set by hand. Their comments
say what each one weighs, and ``benchmarks/alignment_quality.py`` shows what a change does.
"""
