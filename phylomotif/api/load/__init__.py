"""The loads: the public functions that read files and store their data in a study.

Every load takes three steps. It reads and checks its files with a parser from `loaders`, compares
the names in them with the study's, and only then writes. `options.py` declares the options, and
`result.py` makes the frame that a load returns.
"""
