"""The `extend` analysis, which finds the families that are densely linked to a given set."""
