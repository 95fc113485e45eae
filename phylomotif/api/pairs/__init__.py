"""The analysis `pairs` on a study."""
