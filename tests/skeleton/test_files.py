# SPDX-License-Identifier: Apache-2.0
"""The ledger by which `files` tells its own files from the user's."""

import shutil

import pytest

from msntrup import files
from msntrup.errors import InputError


def test_our_own_file_is_replaced_even_after_a_move(tmp_path):
    files.write(tmp_path / "a/report", "first")
    shutil.copytree(tmp_path / "a", tmp_path / "b", copy_function=shutil.copyfile)
    files.write(tmp_path / "b/report", "second")
    assert (tmp_path / "b/report").read_text() == "second"


@pytest.mark.parametrize("edited", [False, True])
def test_another_file_is_replaced_only_by_force(tmp_path, edited):
    path = tmp_path / "report"
    if edited:
        files.write(path, "ours")
    path.write_text("mine")
    with pytest.raises(InputError, match=r"report: exists.*--force"):
        files.write(path, "ours")
    files.discard(path)
    assert path.read_text() == "mine"
    with files.forced():
        files.write(path, "ours")
    files.discard(path)
    assert not path.exists()


def test_a_copy_under_another_name_is_the_users(tmp_path):
    files.write(tmp_path / "a", "ours")
    shutil.copyfile(tmp_path / "a", tmp_path / "b")
    assert not files.is_ours(tmp_path / "b")


def test_a_link_does_not_lead_past_the_guard(tmp_path):
    (tmp_path / "mine").write_text("mine")
    (tmp_path / "report").symlink_to("mine")
    with pytest.raises(InputError, match="--force"):
        files.write(tmp_path / "report", "ours")


def test_not_even_force_replaces_an_input(tmp_path):
    files.write(tmp_path / "netlist.v", "ours")
    (tmp_path / "alias.v").symlink_to("netlist.v")
    with files.forced(), pytest.raises(InputError, match="is an input"):
        files.claim(tmp_path / "netlist.v", inputs=[tmp_path / "alias.v"])


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    files.write(tmp_path / "a", "first")
    with pytest.raises(ZeroDivisionError), files.writing(tmp_path / "a") as stream:
        stream.write(bytes(1 // 0))
    assert (tmp_path / "a").read_text() == "first"
    assert files.is_ours(tmp_path / "a")
    assert {path.name for path in tmp_path.iterdir()} == {"a", files.LEDGER}
