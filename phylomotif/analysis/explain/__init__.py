"""The fewest independent routes to a trait."""
