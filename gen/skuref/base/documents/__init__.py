"""Everything that users hand to skuref comes in here, and every file it writes goes out here.

`files` turns paths into text within stated limits, `yaml_tree` parses YAML and keeps line numbers,
and a `Field` walks the result, so that any complaint can name its place.
"""

from skuref.base.documents.fields import (
    UNKNOWN,
    Field,
    PlaceholderError,
    members_of,
    yaml_documents,
)
from skuref.base.documents.files import Document, expand, read
from skuref.base.documents.writing import write_atomically

__all__ = [
    "UNKNOWN",
    "Document",
    "Field",
    "PlaceholderError",
    "expand",
    "members_of",
    "read",
    "write_atomically",
    "yaml_documents",
]
