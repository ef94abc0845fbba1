"""From a team's manifests to a `Cluster`.

`search` finds the files, `documents` turns them into documents with their origin, and `reading`
makes a cluster of documents, wherever they came from.
"""
