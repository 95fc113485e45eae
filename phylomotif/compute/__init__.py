"""Machinery for computing that knows no biology: bit arrays, parallel work and the disk cache."""
