"""The analysis `explain` on a study."""
