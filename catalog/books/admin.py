from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Case, QuerySet, When
from django.http import HttpRequest

from catalog.books import writes
from catalog.books.models import Author, Book, Edition
from catalog.books.names import parse_name
from catalog.search.books import search_books
from catalog.site.admin import DiscreetDeletion


class EditionInline(admin.TabularInline[Edition, Book]):
    model = Edition
    readonly_fields = ("code", "title", "author_name", "year", "publisher")
    fields = readonly_fields
    can_delete = False
    max_num = 0


class BookForm(forms.ModelForm[Book]):
    class Meta:
        one_line = forms.TextInput({"class": "vLargeTextField"})
        widgets = dict.fromkeys(["title", "series", "subjects"], one_line)


@admin.register(Book)
class BookAdmin(DiscreetDeletion[Book]):
    form = BookForm
    inlines = [EditionInline]
    list_display = ["title", "author", "year", "series", "volume"]
    list_select_related = ["author"]
    autocomplete_fields = ["author"]
    search_fields = ["title"]
    search_help_text = "By title, author or ISBN."
    show_full_result_count = False
    list_per_page = 50
    sortable_by = []

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Book], search_term: str
    ) -> tuple[QuerySet[Book], bool]:
        if not search_term:
            return queryset, False
        ids = search_books(search_term, 2 * self.list_per_page)
        rank = Case(*(When(id=book_id, then=at) for at, book_id in enumerate(ids)), default=0)
        return queryset.filter(id__in=ids).order_by(rank, "id"), False

    def save_model(self, request: HttpRequest, obj: Book, form: Any, change: bool) -> None:
        if form.has_changed():
            writes.save_edited_book(obj)

    def delete_model(self, request: HttpRequest, obj: Book) -> None:
        writes.delete_books(Book.objects.filter(id=obj.id))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Book]) -> None:
        writes.delete_books(queryset)


class AuthorForm(forms.ModelForm[Author]):
    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if self.instance.pk is None:
            self.instance.key = parse_name(name).key
            if not self.instance.key:
                raise forms.ValidationError("That is not a name.")
            if namesake := Author.objects.filter(key=self.instance.key).first():
                raise forms.ValidationError(f"The catalog has this author, as {namesake}.")
        return name


@admin.register(Author)
class AuthorAdmin(admin.ModelAdmin[Author]):
    form = AuthorForm
    search_fields = ["name"]
    ordering = ["key"]
    show_full_result_count = False
    list_per_page = 50

    def save_model(self, request: HttpRequest, obj: Author, form: Any, change: bool) -> None:
        writes.save_edited_author(obj)
