"""The choice of a network's edge threshold from families that are known to serve a trait."""
