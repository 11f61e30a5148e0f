"""The settings of the API's libraries, which bookrec/settings.py takes in."""

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["bookrec.api.core.guards.DeviceAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": ["bookrec.api.core.guards.GeneralThrottle"],
    "URL_FORMAT_OVERRIDE": None,
    "DEFAULT_RENDERER_CLASSES": ["bookrec.api.core.structs.StructRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_SCHEMA_CLASS": "bookrec.api.core.schema.ApiSchema",
    "EXCEPTION_HANDLER": "bookrec.api.core.errors.handle_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "bookrec",
    "DESCRIPTION": (
        "Books, ratings and recommendations. Sign up or log in for a token, and send it as "
        "`Authorization: Bearer TOKEN`. Errors follow RFC 9457."
    ),
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "PATH_CONVERTER_OVERRIDES": {"id": int},
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "Shelf": "catalog.ratings.models.Shelf",
        "Audience": "catalog.books.models.Audience",
        "BookFormat": "catalog.books.models.Format",
        "Role": "catalog.books.models.Role",
        "FollowState": "bookrec.api.people.FOLLOW_STATES",
        "ChangeKind": "catalog.sync.models.Kind",
        "EventKind": "bookrec.api.following.EVENT_KINDS",
        "ImportState": "bookrec.api.reader_imports.IMPORT_STATES",
        "RowKind": "bookrec.presenters.screens.ROW_KINDS",
    },
    "POSTPROCESSING_HOOKS": [
        "bookrec.api.core.schema.add_examples",
        "drf_spectacular.hooks.postprocess_schema_enums",
        "bookrec.api.core.schema.add_errors",
        "bookrec.api.core.schema.spell_out_signup",
    ],
}
