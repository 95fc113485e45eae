"""Running `replacements` on a study, and storing, reporting and exporting its results."""
