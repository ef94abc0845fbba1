"""The catalog as files for other programs."""
