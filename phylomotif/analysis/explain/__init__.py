"""Explaining a trait by a rule such as "tet(A), or tet(B), or both sul1 and dfrA17".

A *rule* is a list of routes, any one of which gives the trait. A *route* is a conjunction of up to
three terms. A *term* is the presence of a family or module, or the absence of a family.

`description_length` scores a rule, `search` looks for the best one, `route_tests` keeps the routes
that are significant, `evidence` grades them, `related_terms` finds their equivalents and
passengers, and `table` and `wording` describe them. The formulas are in docs/methods/explain.md.
"""
