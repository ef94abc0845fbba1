"""The release of skuref."""

VERSION = "1.0.0"
