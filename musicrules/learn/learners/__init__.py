"""The learners, a folder each, with its settings, its algorithm and its estimator.

The command line reads every ``settings`` module at its start, so those import an algorithm, and
with it NumPy and Numba, only when it is run. Only ``estimator`` modules import scikit-learn.
"""
