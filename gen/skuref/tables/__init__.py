"""The catalog as tables: exported JSON and CSV, columns to filter on, and filters as NodePools."""
