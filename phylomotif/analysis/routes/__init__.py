"""The few independent routes to a trait."""
