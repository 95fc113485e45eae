"""Running `pairs` on a study, and storing, reporting, exporting and evaluating its results."""
