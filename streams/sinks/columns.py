"""The columns that a record's type gives, and a decoder that reads just those."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cache
from itertools import groupby
from types import GenericAlias
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import inspect

from ...processors.rejects import encode

Kind = Literal["text", "integer", "decimal", "float", "boolean", "json"]

EXTRA = ("extra",)
_KINDS: dict[type[inspect.Type], Kind] = {
    inspect.StrType: "text",
    inspect.DateType: "text",
    inspect.DateTimeType: "text",
    inspect.IntType: "integer",
    inspect.DecimalType: "decimal",
    inspect.FloatType: "float",
    inspect.BoolType: "boolean",
}
_DECODED_AS: dict[Kind, Any] = {"text": str | None, "json": msgspec.Raw}


class Column(NamedTuple):
    name: str
    kind: Kind
    path: tuple[str, ...]
    """The keys that lead to its value in a record."""
    default: object = None
    """What it means when the record leaves the value out."""


def columns_of(record_type: type, rows_from: str | None) -> Iterator[Column]:
    """One for each field, at any depth. Those of the items in `rows_from` go without its name."""

    def below(shape: inspect.Type, path: tuple[str, ...], default: object = None) -> Iterator[Column]:
        shape = _plain(shape)
        if path == (rows_from,) and isinstance(shape, inspect.CollectionType):
            shape = _plain(shape.item_type)
        if isinstance(shape, inspect.StructType):
            for field in shape.fields:
                omitted = field.default if isinstance(field.default, str | int) else None
                yield from below(field.type, (*path, field.encode_name), omitted)
        else:
            kind, words = _kind(shape), path[1:] if path[0] == rows_from else path
            yield Column("_".join(words or path), kind, path, encode(default) if kind == "json" else default)

    return below(inspect.type_info(record_type), ())


@cache
def decoder(columns: tuple[Column, ...], rows_from: str | None) -> Callable[[bytes], Any]:
    """Gives structs with an `attribute` for each key. Lists and mappings stay JSON, but for `extra`."""

    def holder(inside: Sequence[Column], depth: int) -> Any:
        fields = []
        for key, group in groupby(inside, lambda column: column.path[depth]):
            first, *others = group
            if len(first.path) > depth + 1:
                held, default = holder([first, *others], depth + 1) | None, None
            else:
                held, default = _DECODED_AS.get(first.kind, Any), first.default
            if (*first.path[:depth], key) == (rows_from,):
                held, default = GenericAlias(list, held) | None, None
            elif first.path == EXTRA:
                held, default = dict[str, Any] | None, None
            fields.append((attribute(key), held, msgspec.field(default=default, name=key)))
        return msgspec.defstruct("Holder", fields, gc=False)

    return msgspec.json.Decoder(holder(columns, 0), float_hook=Decimal).decode


def attribute(key: str) -> str:
    """A key need not be an identifier."""
    return f"at_{key.encode().hex()}"


def _plain(shape: inspect.Type) -> inspect.Type:
    """The type without its description and without `None`."""
    if isinstance(shape, inspect.Metadata):
        return _plain(shape.type)
    if isinstance(shape, inspect.UnionType):
        choices = [choice for choice in shape.types if not isinstance(choice, inspect.NoneType)]
        return _plain(choices[0]) if len(choices) == 1 else shape
    return shape


def _kind(shape: inspect.Type) -> Kind:
    if isinstance(shape, inspect.LiteralType | inspect.EnumType):
        values = (
            shape.values if isinstance(shape, inspect.LiteralType) else [each.value for each in shape.cls]
        )
        return "text" if all(value is None or isinstance(value, str) for value in values) else "json"
    return _KINDS.get(type(shape), "json")
