"""The analysis `extend` on a study."""
