"""Reading YAML that users typed, and checking it against a schema."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from beam._core import limits
from beam._core.errors import BeamError
from beam._core.files import read_bytes
from beam._core.text import listed, suggestion
from beam._core.version import FORMAT_VERSION

_S = TypeVar("_S", bound=msgspec.Struct)


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, which PyYAML would let overwrite the first."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(key, yaml.ScalarNode):
                if key.value.casefold() in seen:
                    raise BeamError(f"line {key.start_mark.line + 1} repeats the key {key.value}")
                seen.add(key.value.casefold())
        return super().construct_mapping(node, deep)

    def construct_integer(self, node: Any) -> Any:
        return node.value if re.match(r"0\d|.*:", node.value) else self.construct_yaml_int(node)


# YAML 1.1 reads 1e-3 as text, and 007 as the number 7.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d+$"), list("-+0123456789")
)
_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_integer)


def _check_size(raw: bytes) -> None:
    """Bound the nesting, and the size once aliases are expanded, before anything is built."""
    count = 0
    opened: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    for event in yaml.parse(raw, _Loader):
        if isinstance(event, yaml.AliasEvent):
            # An alias inside its own anchor has no size yet, and would be endless.
            count += sizes.get(event.anchor, limits.YAML_NODES + 1)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = count - start
        elif isinstance(event, yaml.NodeEvent):
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, count))
            else:
                sizes[event.anchor] = 1
            count += 1
        limits.within(len(opened), limits.YAML_DEPTH, "levels of nesting", "Flatten it")
        limits.within(count, limits.YAML_NODES, "values", "Check its aliases")


def read_yaml(path: Path) -> Any:
    raw = read_bytes(path, limits.YAML_BYTES)
    try:
        _check_size(raw)
        return yaml.load(raw, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        hint = " Indent with spaces, not tabs." * ("\\t" in str(error.problem))
        raise BeamError(f"{path} is not valid YAML: {line}{error.problem}.{hint}") from error
    except yaml.reader.ReaderError as error:
        raise BeamError(f"{path} is not UTF-8 text ({error.reason}). Save it as UTF-8.") from error
    except (ValueError, LookupError, AttributeError) as error:
        raise BeamError(f"{path} cannot be read: {error}.") from error


def read_bundled(path: Path) -> Any:
    """A file of beam's own, which needs no guards and is read on every run."""
    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def check_version(version: object, where: str) -> None:
    if version != FORMAT_VERSION:
        raise BeamError(
            f"{where} has format_version {version!r}, but this beam reads {FORMAT_VERSION}. "
            "Upgrade beam."
        )


def _tidy_keys(data: Any, schema: Any, where: str, path: str) -> Any:
    """The data with its keys in lower case. An unknown key is refused, with the near ones named."""
    info = msgspec.inspect
    if isinstance(schema, info.UnionType):
        for member in schema.types:
            data = _tidy_keys(data, member, where, path)
    elif isinstance(schema, info.CollectionType) and isinstance(data, list):
        data = [_tidy_keys(x, schema.item_type, where, f"{path}[{i}]") for i, x in enumerate(data)]
    elif isinstance(schema, info.StructType) and isinstance(data, Mapping):
        fields, tidy = {field.name: field.type for field in schema.fields}, {}
        for key, value in data.items():
            name = str(key).strip().lower().replace("-", "_")
            if name not in fields or name in tidy:
                raise BeamError(
                    f"{where}: {'repeated' if name in tidy else 'unknown'} key `{key}`"
                    f"{f' in {path}' * bool(path)}.{suggestion(key, fields)} "
                    f"The keys are {listed(fields, 30)}."
                )
            tidy[name] = _tidy_keys(value, fields[name], where, f"{path}.{name}".lstrip("."))
        # A key left empty means its default.
        data = {name: value for name, value in tidy.items() if value is not None}
    return data


def convert(data: Any, schema: type[_S], where: str) -> _S:
    """Build a struct from plain data. An error names the key at fault."""
    if not isinstance(data, Mapping):
        raise BeamError(f"{where} must hold keys with values, such as `name: value`.")
    data = _tidy_keys(data, msgspec.inspect.type_info(schema), where, "")
    try:
        return msgspec.convert(data, schema)
    except msgspec.ValidationError as error:
        text = str(error).replace("`$.", "`").replace("Object missing", "Missing")
        raise BeamError(f"{where}: {text.rstrip('.')}.") from error
