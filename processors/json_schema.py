"""A feed's records, described in JSON Schema."""

from collections.abc import Sequence
from typing import Any

import msgspec

from ..schemas.reasons import COMMON_REASONS
from ..schemas.records import Reject
from .feed import Feed
from .passed import DIGEST_BYTES
from .pipeline import STAGES

Schema = dict[str, Any]


def json_schema(feed: Feed[Any], topic: str) -> Schema:
    """The schema of the messages on the feed's `clean`, `rejected` or `raw` topic."""
    schema = {"clean": _clean, "rejected": _rejected, "raw": _raw}[topic](feed)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema,
        "title": f"{feed.name}.{topic}",
    }


def _clean(feed: Feed[Any]) -> Schema:
    schema = _of_type(feed.record_type)
    schema["properties"]["id"]["pattern"] = f"^[0-9a-f]{{{2 * DIGEST_BYTES}}}$"
    schema["required"] = [name for name in schema["required"] if name != "extra"]
    return schema


def _rejected(feed: Feed[Any]) -> Schema:
    schema = _of_type(Reject)
    schema["properties"] |= {
        "feed": {"const": feed.name},
        "stage": {"enum": list(STAGES)},
        "reason": {"enum": [*COMMON_REASONS, *feed.reasons]},
    }
    return schema


def _raw(feed: Feed[Any]) -> Schema:
    layout = feed.layout
    return {
        "description": "A raw message as JSON. Other names, and delimited lines, are read too.",
        "type": "object",
        "properties": {
            "id": {"description": "The sender's own identifier, which comes back as ref"},
            **{field: {"description": _also(layout.names.get(field, ()))} for field in layout.fields},
        },
        "required": list(layout.required),
    }


def _also(names: Sequence[str]) -> str:
    return "Text or a number" + (f". Also named {', '.join(names)}" if names else "")


def _of_type(kind: type) -> Schema:
    """With the record's own fields at the top, where tools that make tables look for them."""
    (root,), definitions = msgspec.json.schema_components([kind])
    schema: Schema = definitions.pop(root["$ref"].rpartition("/")[2])
    fixed: Schema = _decimals_as_numbers(schema | ({"$defs": definitions} if definitions else {}))
    return fixed


def _decimals_as_numbers(node: Any) -> Any:
    """msgspec describes a `Decimal` as a string, and Qingliu writes it as a number."""
    if isinstance(node, dict):
        if node.get("format") == "decimal":
            return {"type": "number"}
        return {key: _decimals_as_numbers(value) for key, value in node.items()}
    return list(map(_decimals_as_numbers, node)) if isinstance(node, list) else node
