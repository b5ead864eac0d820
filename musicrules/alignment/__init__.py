"""Which route through the repeats was played, and which note is which.

The costs and thresholds are tuned, not derived. Their comments say what each one weighs, and
``benchmarks/alignment_quality.py`` shows what a change does.
"""
