"""The analysis `modules` on a study."""
