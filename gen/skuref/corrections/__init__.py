"""Corrections, kept as data.

`rules` reads the format that built-in and users' rules share, `observed` turns real nodes into
rules of the same kind, `engine` decides what they do to a type, and `stock` says what to write on
a Karpenter that knows none of them.
"""
