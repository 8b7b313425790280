import msgspec
import pytest

from beam import BeamError
from beam._core.yaml_files import convert, read_yaml

LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}]\n" for i in range(1, 60))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nA: 2", "line 2 repeats the key A"),
        ("a:\n\t- 1", "spaces, not tabs"),
        ("[" * 5000, "levels of nesting"),
        (LAUGHS, "values is above"),
        ("a: &a [*a]", "values is above"),
        ("#" * 2**20 + "\n", "bytes in"),
        ("a: !!python/name:os.getcwd", "not valid YAML"),
        ("a: !!float x", "cannot be read"),
        ("a: caf\xe9", "not UTF-8"),
    ],
    ids=range(9),
)
def test_bad_yaml_is_refused(tmp_path, text, message):
    (path := tmp_path / "x.yaml").write_bytes(text.encode("latin-1"))
    with pytest.raises(BeamError, match=message):
        read_yaml(path)


def test_scalars_are_read_as_people_mean_them(tmp_path):
    (path := tmp_path / "x.yaml").write_bytes("\ufeffa: [1e-3, 007, 10, 1/3]\r\n".encode())
    assert read_yaml(path) == {"a": [0.001, "007", 10, "1/3"]}


class Typed(msgspec.Struct):
    names: list[str]
    on: bool
    low: float


def test_the_schema_decides_whether_a_word_is_a_name(tmp_path):
    (path := tmp_path / "x.yaml").write_text("names: [no, 2024-01-01, 3, 1.5]\non: No\nlow: -.5")
    assert convert(read_yaml(path), Typed, "x") == Typed(
        ["no", "2024-01-01", "3", "1.5"], False, -0.5
    )
