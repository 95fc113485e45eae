"""What the terminal and the report both say about a run of `triplets`."""

COUNTS_NOTE = (
    "A rule names c, then a, then b. n110=3 means that 3 organisms have a and b but not c."
)
