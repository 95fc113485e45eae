"""Reports, plots and exported files."""
