"""NEXUS files as different programs write them."""

import pytest

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.annotations.trees import read_tree
from tests.loaders.written import save

TAXA = "begin taxa; dimensions ntax=3; taxlabels {}; end;\n"
MATRIX = "begin data; dimensions ntax=3 nchar=1; matrix 1 0\n2 1\n30 1\n; end;\n"


def branches(folder, commands, before=""):
    text = f"#NEXUS\n{before}BEGIN TREES;\n\n\t{commands}\n\nEND;\n[Note for FigTree: set Offset]\n"
    tree = read_tree(save(folder / "t.nex", text))
    return dict(zip(tree.tips, tree.length, strict=False))


@pytest.mark.parametrize(
    ("before", "commands", "tips"),
    [
        ("", "tree t = [&R] ((10:1,2:2):1,1:3);", ["10", "2", "1"]),
        ("[; translate]", "tree t = ((taxlabels:1,1:2):1,007:3);", ["taxlabels", "1", "007"]),
        (TAXA.format("10 2 1"), "tree t = ((10:1,2:2):1,1:3);", ["10", "2", "1"]),
        (TAXA.format("a b c"), "tree t = ((3:1,2:2):1,1:3);", ["c", "b", "a"]),
        (MATRIX, "tree t = ((30:1,2:2):1,1:3);", ["30", "2", "1"]),
        ("", "translate 1 3, 2 1, 3 20; tree t = ((1:1,2:2):1,3:3);", ["3", "1", "20"]),
        ("", "UTREE 1 = ((a: 1, b: 2) [&95%HPD={0.3, 0.5}]: 1, c: 3) [&95%={1, 2}];", list("abc")),
        ("", "[dated] utree * t=((utree:1,'; utree':2):1,a-1:3);", ["utree", "; utree", "a-1"]),
        ("", "translate 1 a, 2 b, 3 c; UTree t = ((1:1,2:2):1,3:3);", ["a", "b", "c"]),
    ],
)
def test_each_tip_gets_its_name(tmp_path, before, commands, tips):
    assert branches(tmp_path, commands, before) == dict(zip(tips, [1, 2, 3], strict=True))


@pytest.mark.parametrize(
    ("commands", "message"),
    [
        ("tree t = ((1,2),1);", "the tips '1' occur twice"),
        ("tree a = (x,y); utree b = (y,x);", "found 2 trees"),
        ("", "found 0 trees"),
    ],
)
def test_a_file_needs_one_tree_of_distinct_tips(tmp_path, commands, message):
    with pytest.raises(PhylomotifError, match=message):
        branches(tmp_path, commands)
