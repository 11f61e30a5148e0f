from typing import Any

from django.urls import path
from rest_framework import generics, serializers

from bookrec import urls
from catalog.books.models import Book


class BookSerializer(serializers.ModelSerializer[Book]):
    class Meta:
        model = Book
        fields = ["id", "title", "author", "isbn", "year", "series", "volume"]


class Unit(generics.ListAPIView[Book]):
    serializer_class, schema = BookSerializer, None
    authentication_classes = permission_classes = throttle_classes = ()

    def get_queryset(self) -> Any:
        return Book.objects.filter(pk__in=self.request.query_params["ids"].split(","))


urlpatterns = [path("unit/", Unit.as_view()), *urls.urlpatterns]
