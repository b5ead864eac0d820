"""The search for the best small rule set.

It starts from PLCG's tree and from beam searches, and replaces each rule in turn by a better one.
"""
