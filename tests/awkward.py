"""Awkward inputs that every analysis is tried on."""

import numpy as np

from phylomotif.data.newick import parse_newick
from phylomotif.data.profiles import Profiles
from phylomotif.descent.simulation import random_tree

#: Cohort sizes on both sides of a 64-bit word.
SIZES = (63, 64, 65)

#: Ids that a careless reader or writer would take for a number, a missing value or markup.
NAMES = (
    "007",
    "NA",
    "1e5",
    "two words",
    "it's",
    'a "b"',
    "café",
    "<script>x</script>",
    "=1+1",
    "`x`",
)

#: Trees of the organisms a to f, with unusual shapes or branch lengths.
TREES = {
    "star": "(a:1,b:1,c:1,d:1,e:1,f:1);",
    "polytomy": "((a:1,b:2,c:1):1,(d:1,e:1):2,f:3);",
    "unary": "(((a:1,b:1):1):1,((c:1):1,(d:1,(e:1,f:1):1):1):1);",
    "ladder": "(a:1,(b:1,(c:1,(d:1,(e:1,f:1):1):1):1):1);",
    "no lengths": "((a,b),(c,d),(e,f));",
    "some lengths": "((a:1,b),(c:2,d:1):1,(e,f));",
    "zero lengths": "((a:0,b:0):1,(c:0,d:0):0,(e:1,f:0):0);",
    "all zero": "((a:0,b:0):0,(c:0,d:0):0,(e:0,f:0):0);",
    "extra tips": "(((a:1,x:1):1,b:1):1,((c:1,d:1):1,(y:1,z:1):1):1,(e:1,f:1):1);",
}


def odd_tree(name):
    """Return one of `TREES`, pruned to the organisms a to f."""
    return parse_newick(TREES[name]).of_organisms("abcdef")


def organisms(count):
    """Return this many organism ids: o000, o001 and so on."""
    return tuple(f"o{j:03}" for j in range(count))


def tree(count, seed=0):
    """Return a random tree of `organisms(count)`."""
    return random_tree(organisms(count), np.random.default_rng(seed))


def profiles(families, count, seed=0):
    """Return random profiles of `families` families in `count` organisms.

    The first family is absent everywhere, the second is present everywhere, and the next two are
    identical.
    """
    rng = np.random.default_rng(seed)
    present = rng.random((families, count)) < rng.uniform(0.2, 0.8, (families, 1))
    present[0], present[1], present[2] = False, True, present[3]
    return Profiles(tuple(f"F{i:03}" for i in range(families)), organisms(count), present)


def changed(original, rows, organisms=None):
    """Return the profiles with `rows`, a mapping by index, replaced. `organisms` renames all."""
    present = original.present.copy()
    for index, row in rows.items():
        present[index] = row
    return Profiles(original.families, organisms or original.organisms, present)
