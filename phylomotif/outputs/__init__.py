"""Writing results for people and for other tools: tables, figures, exports and the HTML report."""
