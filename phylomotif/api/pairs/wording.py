"""What the terminal and the report both say about a run of `pairs`."""

SIGN_NOTE = "Sign 1 means gained and lost together; -1 means that one family replaces the other."
