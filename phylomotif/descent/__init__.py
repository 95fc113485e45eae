"""The phylogenetic model by which analyses correct for common descent.

Start with `model.Descent`, which the other files serve. docs/methods/descent.md has the formulas.
"""
