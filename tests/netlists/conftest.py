import pytest

from . import second_library


@pytest.fixture
def library(tmp_path):
    """The second library, under a name that no script could take as it is."""
    path = tmp_path / 'my "cells"; $HOME.lib'
    path.write_text(second_library.TEXT)
    return path
