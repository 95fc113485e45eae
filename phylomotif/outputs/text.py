"""Users' text, made safe to show."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out the control characters, which a terminal would obey and XML cannot hold."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
