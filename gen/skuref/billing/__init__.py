"""What a node costs, and how that divides. Planned and running nodes are billed alike."""
