"""The analysis `triplets` on a study."""
