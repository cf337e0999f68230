# SPDX-License-Identifier: Apache-2.0
"""Files of labels: each is read as its writer meant it, or refused."""

import pytest

from msntrup.errors import InputError
from msntrup.tvla.formats.labels import read_labels


@pytest.mark.parametrize(
    "text",
    [
        "0\n1\n1\n0",
        "\ufeffLabel\r\n0\r\n\r\n1\r\n1\r\n0\r\n",
        "0, 1, 1, 0",
        "[0 1 1 0]",
        "0110",
        "0.0e+00\n1.0e+00\n1.0e+00\n0.0e+00\n",
        "# made today\nFixed\nrandom\nRANDOM\nfixed\n",
        "trace;value\n0;0\n1;1\n2;1\n3;0\n",
        "Run 7\nfile,label,note\na,0,x\nb,1,y\nc,1,\nd,0,z\n",
    ],
)
def test_labels_as_people_write_them(text, tmp_path):
    (tmp_path / "labels").write_bytes(text.encode())
    assert read_labels(tmp_path / "labels").tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0\n1\n2\n", "line 3 has the label '2'"),
        ("0\nx\n1\n", "line 2 has the label 'x'"),
        ("0,1\n1,0\n1,1\n", "2 columns"),
        ("0,1\n1,0\n2,1\n1,0\n", "out of order"),
        ("file,label\nt1.trc,0\nt10.trc,1\nt2.trc,1\n", "line 4 is out of order"),
        ("label\n", "no labels"),
        ("0\n#REF!\n1\n", "line 2 has the label '#REF!'"),
    ],
)
def test_unclear_labels_are_refused(text, cause, tmp_path):
    (tmp_path / "labels").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_labels(tmp_path / "labels")


@pytest.mark.parametrize("first", ["0,random,a\tb", "0,random,a;b", "-,,\n0,random,a"])
def test_no_line_of_labels_is_lost_to_its_remark(first, tmp_path):
    (tmp_path / "a.csv").write_text(f"trace,label,remark\n{first}\n1,fixed,c\n2,random,d|e\n")
    assert read_labels(tmp_path / "a.csv").tolist() == [1, 0, 1]


def test_a_damaged_index_of_labels_is_quoted(tmp_path):
    (tmp_path / "a.csv").write_text("trace,label\nn/a,0\n1,1\n2,0\n")
    with pytest.raises(InputError, match="'1' follows 'n/a'"):
        read_labels(tmp_path / "a.csv")
