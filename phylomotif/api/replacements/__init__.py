"""The analysis `replacements` on a study."""
