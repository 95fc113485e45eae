"""Predicting a trait from gene content, and measuring that on clades that are held out."""
