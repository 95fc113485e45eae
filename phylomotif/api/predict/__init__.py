"""The analysis `predict` on a study."""
