"""What the analyses share in running, reporting and exporting."""
