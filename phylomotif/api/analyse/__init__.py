"""The `analyse` command, which goes from the user's files to a report in one step.

`command.py` is the entry point. `loading.py` makes the study hold what the files give, and
`runs.py` then runs the analyses.

A study may already hold data from an earlier call. So a load compares three versions of each
value: what the files give now, what the study stores, and what the files gave last time. The last
is the *input record*, which is kept in the graph. `differences.py` explains the outcomes.
"""
