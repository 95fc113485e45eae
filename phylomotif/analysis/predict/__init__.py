"""Predicting a trait from gene content, with its accuracy measured on held-out clades.

`folds` divides the labelled organisms, `models` fits and blends the linear models, and
`cross_validation` fits them for every fold. `accuracy` scores the held-out predictions, `distances`
and `suspects` flag unusual genomes and doubtful labels, and `find` puts it all together. The
formulas are in docs/methods/predict.md.
"""
