"""An example of every request and answer in the schema, put together from one value a field."""

from typing import Any

VALUES: dict[str, Any] = {
    "age_band": "25-34",
    "author": "Frank Herbert",
    "basis": "readers",
    "body": {"score": 9},
    "closeness": 0.42,
    "code": "invalid",
    "country": "PT",
    "credit": None,
    "error": "",
    "genres": ["Fantasy", "Poetry"],
    "predicted_score": 8.1,
    "prediction": "You would probably give this four stars.",
    "problem": "“2026/13/45” is not a date",
    "progress": 1,
    "cursor": "5f0c9a1e.7.412",
    "decades": [1980, 1990],
    "description": "",
    "detail": "Some fields are not valid.",
    "device": "Ann’s phone",
    "email": "ann@example.org",
    "errors": {"score": ["Ensure this value is less than or equal to 10."]},
    "explanation": "",
    "histogram": [0, 0, 1, 0, 2, 3, 9, 14, 11, 8],
    "invitation": "pT3vXk0aQm7RzLw2",
    "isbn": "0441172717",
    "key": "0b9f6c1e-52d4-4c7b-9a53-7d1f4e8a2c60",
    "login": "ann",
    "method": "PUT",
    "my_score": 9,
    "name": "Ann’s phone",
    "new_password": "another long passphrase",
    "next": None,
    "note": "Lent to my sister.",
    "password": "a long passphrase",
    "path": "me/ratings/1/",
    "publisher": "Ace",
    "rating_count": 48,
    "rating_mean": 8.06,
    "reader_count": 75,
    "reason": "Read by the same readers",
    "review": "Slow to begin, and then hard to put down.",
    "score": 9,
    "series": "Dune Chronicles",
    "site_name": "bookrec",
    "status": 200,
    "subjects": ["Science fiction"],
    "title": "Dune",
    "token": "9c1185a5c5e9fc54612808977ee8f548b2258d31",
    "type": "about:blank",
    "username": "ann",
    "year": 1965,
    "Row.title": "For you",
    "Collection.title": "For the night train",
    "Complaint.reason": "It is an advertisement.",
    "Genre.name": "Fantasy",
    "LibraryImport.name": "goodreads_library_export.csv",
    "Problem.status": 400,
    "Problem.title": "Bad Request",
    "RowProblem.title": "Dune",
    "CorrectedMatch.title": "Dune (Dune, #1)",
    "CorrectedMatch.not_applied": [],
    "RowMatch.title": "Dune (Dune, #1)",
}
FORMATS = {"date": "2027-01-02", "date-time": "2027-01-02T10:30:00Z", "uri": None, "binary": "…"}
TYPES = {"integer": 1, "boolean": False}


def add_examples(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    components = result["components"]["schemas"]

    def example(schema: dict[str, Any], owner: str, field: str) -> Any:
        if parts := schema.get("allOf") or schema.get("oneOf"):
            return example(parts[0], owner, field)
        if "$ref" in schema:
            name = schema["$ref"].rpartition("/")[2]
            return example(components[name], name, field)
        if "properties" in schema:
            return {name: example(each, owner, name) for name, each in schema["properties"].items()}
        if "enum" in schema:
            return (
                VALUES[field]
                if VALUES.get(field) in filter(None, schema["enum"])
                else schema["enum"][0]
            )
        for key, value in reversed(VALUES.items()):
            part, _, name = key.rpartition(".")
            if name == field and part in owner:
                return value
        if schema["type"] == "array":
            return [example(schema["items"], owner, field)]
        return FORMATS[schema["format"]] if "format" in schema else TYPES[schema["type"]]

    for name, schema in components.items():
        if "properties" in schema:
            schema["example"] = example(schema, name, "")
    return result
