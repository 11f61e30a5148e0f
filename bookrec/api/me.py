from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.response import Response

from bookrec.api.core.base import ApiView, ReaderRequest
from bookrec.api.core.fields import Serializer, parsed
from catalog.collections.writes import close_collections
from catalog.readers import hints, writes
from catalog.readers.visibility import Visibility

TAG = "me"


class Profile(Serializer):
    username = serializers.CharField(read_only=True)
    email = serializers.CharField(read_only=True, help_text="Empty if none.")
    joined_at = serializers.DateTimeField(read_only=True)
    visibility = serializers.ChoiceField(Visibility.choices, required=False)
    new_authors_only = serializers.BooleanField(required=False)
    age_band = serializers.ChoiceField(list(hints.AGE_BANDS), required=False, allow_blank=True)
    country = serializers.ChoiceField(
        list(hints.country_names()), required=False, allow_blank=True, help_text="ISO 3166."
    )
    close_collections = serializers.BooleanField(
        write_only=True,
        required=False,
        help_text="Make my public collections as visible as my ratings. Otherwise they stay open.",
    )


class Me(ApiView):
    @extend_schema(responses=Profile)
    def get(self, request: ReaderRequest) -> Response:
        """My profile."""
        return Response(Profile(request.user).data)

    @extend_schema(request=Profile, responses=Profile)
    def patch(self, request: ReaderRequest) -> Response:
        """Change who may see my ratings, and what my recommendations go by."""
        changes = parsed(Profile, request.data)
        is_closing = changes.pop("close_collections", False)
        writes.update_profile(request.user, **changes)
        if is_closing:
            close_collections(request.user)
        return self.get(request)
