from datetime import datetime
from typing import Annotated, Self

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from msgspec import UNSET, Struct, UnsetType
from rest_framework import serializers

from bookrec.api.core.base import ApiView, TokenRequest
from bookrec.api.core.fields import Serializer, parsed
from bookrec.api.core.structs import doc, one_of
from bookrec.api.responses import Username, VisibilityName
from catalog.collections.writes import close_collections
from catalog.readers import hints, writes
from catalog.readers.models import Reader
from catalog.readers.visibility import Visibility

TAG = "me"


class ProfileSerializer(Serializer):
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


class ProfileResponse(Struct):
    username: Username
    email: Annotated[str, doc("Empty if none.", example="ann@example.org")]
    joined_at: datetime
    # These are always sent, but the released schema has them as optional.
    visibility: VisibilityName | UnsetType = UNSET
    new_authors_only: bool | UnsetType = UNSET
    age_band: Annotated[str | UnsetType, one_of(hints.AGE_BANDS, allow_blank=True)] = UNSET
    country: Annotated[
        str | UnsetType, one_of(hints.country_names(), allow_blank=True), doc("ISO 3166.")
    ] = UNSET

    @classmethod
    def of(cls, reader: Reader) -> Self:
        return cls(
            username=reader.username,
            email=reader.email,
            joined_at=timezone.localtime(reader.joined_at),
            visibility=reader.visibility,
            new_authors_only=reader.new_authors_only,
            age_band=reader.age_band,
            country=reader.country,
        )


class Me(ApiView):
    def get(self, request: TokenRequest) -> ProfileResponse:
        """My profile."""
        return ProfileResponse.of(request.user)

    @extend_schema(request=ProfileSerializer)
    def patch(self, request: TokenRequest) -> ProfileResponse:
        """Change who may see my ratings, and what my recommendations go by."""
        changes = parsed(ProfileSerializer, request.data)
        is_closing = changes.pop("close_collections", False)
        writes.update_profile(request.user, **changes)
        if is_closing:
            close_collections(request.user)
        return self.get(request)
