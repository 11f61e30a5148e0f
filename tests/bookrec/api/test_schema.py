"""The schema may grow, and may not break a client written against the released one."""

import copy
import json
from pathlib import Path

import jsonschema_rs
import pytest

# Written again after each addition to the API.
RELEASED = json.loads(Path(__file__).with_name("released-schema.json").read_text())
# As commit af81a51 served it. It never changes.
FIRST_RELEASE = json.loads(Path(__file__).with_name("first-release-schema.json").read_text())
LIMITS = {"maxLength": 1, "maximum": 1, "maxItems": 1, "minLength": -1, "minimum": -1}


def flat(document, schema):
    """With references followed, and the branches of an enum put together."""
    if "$ref" in schema:
        return flat(document, document["components"]["schemas"][schema["$ref"].split("/")[-1]])
    merged = dict(schema)
    for part in [*schema.get("allOf", ()), *schema.get("oneOf", ())]:
        part = flat(document, part)
        values = merged.get("enum", []) + part.get("enum", [])
        merged = part | merged | ({"enum": values} if values else {})
    return merged


def narrowings(sender, sent, taker, taken, where):
    """How what one side may send can fail to be what the other takes."""
    sent, taken = flat(sender, sent), flat(taker, taken)
    for key in ("type", "format", "pattern"):
        if key in taken and sent.get(key) != taken[key]:
            yield f"{where}: {key}"
    if sent.get("nullable") and not taken.get("nullable"):
        yield f"{where}: null"
    if "enum" in taken and not set(sent.get("enum", ["anything"])) <= set(taken["enum"]):
        yield f"{where}: values"
    for key, sign in LIMITS.items():
        if key in taken and (key not in sent or sign * sent[key] > sign * taken[key]):
            yield f"{where}: {key}"
    for name in set(taken.get("required", ())) - set(sent.get("required", ())):
        yield f"{where}.{name}: required"
    for name, each in sent.get("properties", {}).items():
        if name in taken.get("properties", {}):
            yield from narrowings(sender, each, taker, taken["properties"][name], f"{where}.{name}")
    if "items" in sent and "items" in taken:
        yield from narrowings(sender, sent["items"], taker, taken["items"], f"{where}[]")


def as_object(operation):
    """All that a request carries."""
    parameters = operation.get("parameters", [])
    bodies = operation.get("requestBody", {}).get("content", {})
    required = [each["name"] for each in parameters if each.get("required")]
    if operation.get("requestBody", {}).get("required"):
        required += bodies
    return {
        "properties": {each["name"]: each["schema"] for each in parameters}
        | {media: each["schema"] for media, each in bodies.items()},
        "required": required,
    }


def lost_fields(old, before, new, after, where):
    before = flat(old, before).get("properties", {})
    after = flat(new, after).get("properties", {})
    for name in before:
        if name in after:
            yield from lost_fields(old, before[name], new, after[name], f"{where}.{name}")
        else:
            yield f"{where}.{name}: gone"


def breaks(old, new):
    # A generated client names its classes after components, and its packages after tags.
    for name in old["components"]["schemas"].keys() - new["components"]["schemas"].keys():
        yield f"component {name}: gone"
    for path, methods in old["paths"].items():
        for method, before in methods.items():
            where, after = f"{method} {path}", new["paths"].get(path, {}).get(method)
            if after is None or after["operationId"] != before["operationId"]:
                yield f"{where}: gone"
                continue
            if after["tags"] != before["tags"]:
                yield f"{where}: tags"
            if any(way not in after["security"] for way in before["security"]):
                yield f"{where}: login"
            yield from narrowings(old, as_object(before), new, as_object(after), where)
            yield from lost_fields(old, as_object(before), new, as_object(after), where)
            for status, answer in before["responses"].items():
                if status not in after["responses"]:
                    yield f"{where} {status}: gone"
                    continue
                for media, content in answer.get("content", {}).items():
                    schema = after["responses"][status].get("content", {}).get(media, {})
                    sent, taken = schema.get("schema", {}), content["schema"]
                    yield from narrowings(new, sent, old, taken, f"{where} {status}")
                    yield from lost_fields(old, taken, new, sent, f"{where} {status}")


@pytest.fixture
def current(api):
    return api.get("/api/v1/schema/").json()


@pytest.mark.parametrize("old", [FIRST_RELEASE, RELEASED], ids=["first", "latest"])
def test_the_schema_breaks_no_client(current, old):
    assert list(breaks(old, current)) == []


def test_the_released_schema_has_all_of_todays(current):
    assert list(breaks(current, RELEASED)) == [], "Write it again, as docs/api.md says."


@pytest.mark.parametrize(
    "damage",
    [
        lambda paths, _: paths.pop("/api/v1/me/"),
        lambda paths, _: paths["/api/v1/books/"]["get"]["security"].pop(),
        lambda paths, _: paths["/api/v1/books/"]["get"]["parameters"].pop(),
        lambda paths, _: paths["/api/v1/books/"]["get"]["parameters"][0].update(required=True),
        lambda paths, _: paths["/api/v1/books/"]["get"].update(tags=["catalog"]),
        lambda _, shapes: shapes["Book"]["properties"].pop("title"),
        lambda _, shapes: shapes["Book"]["properties"]["title"].update(nullable=True),
        lambda _, shapes: shapes["Book"]["properties"]["id"].update(type="string"),
        lambda _, shapes: shapes["Shelf"]["enum"].pop(),
        lambda _, shapes: shapes["Shelf"]["enum"].append("lent"),
        lambda _, shapes: shapes["ScoreRequest"]["properties"]["score"].update(maximum=5),
        lambda _, shapes: shapes["CredentialsRequest"]["required"].append("device"),
    ],
)
def test_a_break_is_noticed(damage):
    changed = copy.deepcopy(RELEASED)
    damage(changed["paths"], changed["components"]["schemas"])
    assert list(breaks(RELEASED, changed))


@pytest.mark.parametrize("name", ["Book", "Shelf", "ScoreRequest"])
def test_a_renamed_component_is_noticed(name):
    changed = json.loads(json.dumps(RELEASED).replace(f'schemas/{name}"', 'schemas/Other"'))
    components = changed["components"]["schemas"]
    components["Other"] = components.pop(name)
    assert list(breaks(RELEASED, changed)) == [f"component {name}: gone"]


def test_every_shape_has_an_example_that_fits_it(current):
    def with_nulls(node):
        if isinstance(node, list):
            return list(map(with_nulls, node))
        if not isinstance(node, dict):
            return node
        inner = {key: with_nulls(value) for key, value in node.items()}
        return {"anyOf": [inner, {"type": "null"}]} if node.get("nullable") else inner

    components = with_nulls(current["components"])
    for name, shape in current["components"]["schemas"].items():
        if "properties" in shape:
            schema = {"$ref": f"#/components/schemas/{name}", "components": components}
            jsonschema_rs.validate(schema, shape["example"])
