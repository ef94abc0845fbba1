"""Time and memory against their budgets. docs/benchmarks.md has the method and the figures."""
