"""The tree test, which `modules`, `explain` and `predict` share.

It asks which candidates (single features, and modules of linked families) go with a trait more
strongly than common descent accounts for. `candidates` prepares them, `statistic` scores them,
`null_traits` simulates traits that have no cause, `significance` compares the real trait with
those, and `trait_tests` does all of that for the traits of one command. The formulas are in
docs/methods/association.md.
"""
