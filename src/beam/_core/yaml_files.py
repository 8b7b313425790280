"""Reading YAML that users typed, and checking it against a schema."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml
from msgspec import inspect as info

from beam._core import limits
from beam._core.errors import BeamError
from beam._core.files import read_bytes
from beam._core.options import declared
from beam._core.text import listed, suggestion
from beam._core.version import FORMAT_VERSION

_S = TypeVar("_S", bound=msgspec.Struct)


class _Spelled(float):
    """A number such as 3.10 or 1e-4, which keeps its spelling in case it is a name."""

    text: str
    number: float


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, which PyYAML would let overwrite the first."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(key, yaml.ScalarNode):
                if key.value.casefold() in seen:
                    raise BeamError(f"line {key.start_mark.line + 1} repeats the key {key.value}")
                seen.add(key.value.casefold())
                if key.tag.endswith((":int", ":float", ":null")):
                    key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)

    def construct_text(self, node: Any) -> Any:
        return node.value

    def construct_number(self, node: Any) -> Any:
        whole = node.tag.endswith(":int")
        if whole and re.match(r"0\d|.*:", node.value):
            return node.value
        number = self.construct_yaml_int(node) if whole else self.construct_yaml_float(node)
        if str(number) == node.value:
            return number
        spelled = _Spelled(number)
        spelled.text, spelled.number = node.value, number
        return spelled


# YAML 1.1 reads 1e-3 and -.5 as text, 007 as the number 7, and no and 2024-01-01 as other types.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float",
    re.compile(r"[-+]?((\d+\.?\d*|\.\d+)[eE][-+]?\d+|\.\d+)$"),
    list("-+.0123456789"),
)
for _tag in ("int", "float"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_number)
for _tag in ("bool", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_text)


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


def read_yaml(path: Path, raw: bytes | None = None) -> Any:
    """`raw` is the content of a file that is not yet written."""
    raw = raw or read_bytes(path, limits.YAML_BYTES)
    try:
        _check_size(raw)
        return yaml.load(raw, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        hint = " Indent with spaces, not tabs." if "\\t" in str(error.problem) else ""
        raise BeamError(f"{path} is not valid YAML: {line}{error.problem}.{hint}") from error
    except yaml.reader.ReaderError as error:
        raise BeamError(f"{path} is not UTF-8 text ({error.reason}). Save it as UTF-8.") from error
    except (ValueError, LookupError, AttributeError) as error:
        raise BeamError(f"{path} cannot be read: {error}.") from error


def read_bundled(path: Path) -> Any:
    """A file of beam's own, which needs no guards and is read on every run."""
    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def check_version(version: object, where: str, newest: int = FORMAT_VERSION) -> None:
    if version not in range(1, newest + 1):
        known = listed(range(1, newest + 1))
        raise BeamError(
            f"{where} has format_version {version!r}, but this beam reads {known}. Upgrade beam, "
            "or correct the number."
        )


def tidy_mapping(data: Any, known: Collection[str], where: str, path: str = "") -> dict[str, Any]:
    """The mapping with its keys in lower case. An unknown key is refused, naming the near ones."""
    if not isinstance(data, Mapping):
        raise BeamError(f"{where} must hold keys with values, such as `name: value`.")
    tidy = {}
    for key, value in data.items():
        name = str(key).strip().lower().replace("-", "_")
        if name not in known or name in tidy:
            raise BeamError(
                f"{where}: {'repeated' if name in tidy else 'unknown'} key `{key}`"
                f"{f' in {path}' if path else ''}.{suggestion(key, known)} "
                f"The keys are {listed(known, 50)}."
            )
        tidy[name] = value
    # A key that is left empty means its default.
    return {name: value for name, value in tidy.items() if value is not None}


def _tidy_struct(data: Any, schema: Any, where: str, path: str) -> dict[str, Any]:
    types = {field.name: field.type for field in schema.fields}
    options = {option.name: option for option in declared(schema.cls)}
    tidy = {}
    for name, value in tidy_mapping(data, types, where, path).items():
        inner, option = f"{path}.{name}".lstrip("."), options.get(name)
        parts = option and option.about.parts
        value = _tidy(value, info.type_info(parts) if parts else types[name], where, inner)
        tidy[name] = option.spelled(value) if option else value
    return tidy


def _tidy(data: Any, schema: Any, where: str, path: str) -> Any:
    """The data as the schema wants them: the schema decides whether `no` or `3` is a name."""
    members = schema.types if isinstance(schema, info.UnionType) else [schema]
    kinds = {type(member) for member in members}
    if isinstance(data, str) and info.BoolType in kinds:
        return _Loader.bool_values.get(data.lower(), data)
    if type(data) in (int, float, _Spelled):
        is_name = info.StrType in kinds and not kinds & {info.IntType, info.FloatType}
        return getattr(data, "text", str(data)) if is_name else getattr(data, "number", data)
    for member in members:
        if isinstance(member, info.CollectionType) and isinstance(data, list):
            return [_tidy(x, member.item_type, where, f"{path}[{i}]") for i, x in enumerate(data)]
        if isinstance(member, info.TupleType) and isinstance(data, list):
            return [getattr(x, "number", x) for x in data]
        if isinstance(member, info.DictType) and isinstance(data, Mapping):
            inner = member.value_type
            return {str(k): _tidy(v, inner, where, f"{path}.{k}") for k, v in data.items()}
        if isinstance(member, info.StructType) and isinstance(data, Mapping):
            return _tidy_struct(data, member, where, path)
    return data


def convert(data: Any, schema: type[_S], where: str) -> _S:
    """Build a struct from plain data. An error names the key at fault."""
    data = _tidy_struct(data, info.type_info(schema), where, "")
    try:
        return msgspec.convert(data, schema)
    except msgspec.ValidationError as error:
        text = str(error).replace("`$.", "`").replace("Object missing", "Missing")
        raise BeamError(f"{where}: {text.rstrip('.')}.") from error
