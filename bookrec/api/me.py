from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.views import APIView

from bookrec.api.base import ReaderRequest, Serializer, parsed
from catalog.readers import writes
from catalog.readers.models import Visibility


class Profile(Serializer):
    username = serializers.CharField(read_only=True)
    joined_at = serializers.DateTimeField(read_only=True)
    visibility = serializers.ChoiceField(Visibility.choices, required=False)


class Me(APIView):
    @extend_schema(responses=Profile)
    def get(self, request: ReaderRequest) -> Response:
        """My profile."""
        return Response(Profile(request.user).data)

    @extend_schema(request=Profile, responses=Profile)
    def patch(self, request: ReaderRequest) -> Response:
        """Change who may see my ratings."""
        changes = parsed(Profile, request.data)
        if "visibility" in changes:
            writes.set_visibility(request.user, changes["visibility"])
        return self.get(request)
