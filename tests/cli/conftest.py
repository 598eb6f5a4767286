import os

import pytest

pytest.register_assert_rewrite("program")
# The user's stored tuning is neither read nor written.
os.environ["CLTALLY_TUNING_DIR"] = ""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
