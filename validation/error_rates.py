"""The rule by which a measured error rate passes, for the validation and for the tests."""

from scipy import stats


def within_level(errors: int, trials: int) -> bool:
    """Tell whether a true rate of 5% would give this many errors more than once in 20 times."""
    return bool(stats.binom.sf(errors - 1, trials, 0.05) > 0.05)
