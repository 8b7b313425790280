from pathlib import Path

import pytest

from beam import BeamError
from beam._core.files import write_files


def test_a_failure_leaves_every_file_as_it_was(tmp_path, monkeypatch):
    first, second = tmp_path / "first", tmp_path / "second"
    first.write_text("old")

    write = Path.write_bytes

    def fill_the_disk(path, content):
        write(path, content[:1])
        if content == b"two":
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)

    with pytest.raises(BeamError, match="second: No space left"):
        write_files({first: "one", second: "two"})
    assert list(tmp_path.iterdir()) == [first]
    assert first.read_text() == "old"


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_safe_under_another_name(tmp_path, link):
    (source := tmp_path / "scores.csv").write_text("data")
    getattr(tmp_path / "other", link)(source)
    with pytest.raises(BeamError, match="is an input"):
        write_files({tmp_path / "other": "x"}, [source])
    assert source.read_text() == "data"


def test_a_folder_is_neither_replaced_nor_made(tmp_path):
    with pytest.raises(BeamError, match="is a folder"):
        write_files({tmp_path: "x"})
    with pytest.raises(BeamError, match="there is no folder"):
        write_files({tmp_path / "a" / "b": "x"})
