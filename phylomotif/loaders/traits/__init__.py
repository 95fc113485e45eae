"""Reading sheets of traits. `read_traits.py` is the entry point, and lists the steps.

An MIC, which many of these modules mention, is a drug's minimum inhibitory concentration.
"""
