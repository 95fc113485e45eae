"""The analysis `sweep` on a study."""
