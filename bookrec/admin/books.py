from operator import itemgetter
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Case, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from bookrec.admin import merges, waiting
from bookrec.admin.book_form import FIELDSETS, BookForm
from bookrec.web.decorators import errors_as_messages, with_site_lock
from catalog.books import writes
from catalog.books.codes import REMOVED_PREFIX
from catalog.books.languages import language_name
from catalog.books.models import Author, Book, Edition
from catalog.books.names import parse_name
from catalog.collections.visible_books import visible_added_books
from catalog.search.authors import search_authors
from catalog.search.books import search_books
from catalog.site.admin import DiscreetDeletion
from catalog.workflows.deleting import books_crediting, delete_authors, delete_books
from catalog.workflows.editing import forget_edits, set_withdrawn
from catalog.workflows.splitting import split_edition

MOST_MERGED, MOST_LISTED, MOST_CHANGED = 20, 100, 2000


def _chosen_ids(books: QuerySet[Book]) -> list[int]:
    ids = list(books.values_list("id", flat=True)[: MOST_CHANGED + 1])
    if len(ids) > MOST_CHANGED:
        raise forms.ValidationError(f"Choose at most {MOST_CHANGED:,} books at a time.")
    return ids


class EditionInline(admin.TabularInline[Edition, Book]):
    model = Edition
    readonly_fields = ("code", "title", "author_name", "year", "publisher", "split")
    fields = readonly_fields
    can_delete = False
    max_num = 0

    def get_queryset(self, request: HttpRequest) -> QuerySet[Edition]:
        return super().get_queryset(request).exclude(code__startswith=REMOVED_PREFIX)

    @admin.display(description="")
    def split(self, edition: Edition) -> str:
        address = reverse("admin:split_edition", args=[edition.pk or 0])
        return format_html(
            '<button class="button" form="split" formaction="{}">Split off</button>', address
        )


class AddedFilter(admin.BooleanFieldListFilter):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.title = "added by a reader"


class LanguageFilter(admin.SimpleListFilter):
    title = parameter_name = "language"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        codes = Book.objects.in_catalog().exclude(language="").values_list("language", flat=True)
        return sorted(((code, language_name(code)) for code in codes.distinct()), key=itemgetter(1))

    def queryset(self, request: HttpRequest, queryset: QuerySet[Book]) -> QuerySet[Book]:
        return queryset.filter(language=self.value()) if self.value() else queryset


@admin.register(Book)
class BookAdmin(DiscreetDeletion[Book]):
    form = BookForm
    fieldsets = FIELDSETS
    inlines = [EditionInline]
    list_display = ["title", "author", "year", "series", "volume"]
    list_select_related = ["author"]
    autocomplete_fields = ["author"]
    search_fields = ["title"]
    search_help_text = "By title, author or ISBN."
    show_full_result_count = False
    list_per_page = 25
    sortable_by = []
    list_filter = [("is_added", AddedFilter), "is_withdrawn", "audience", LanguageFilter]
    actions = ["merge", "accept", "withdraw", "bring_back", "follow_imports"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Book]:
        return Book.objects.exclude(id__in=self._hidden(request).values("id"))

    def _hidden(self, request: HttpRequest) -> QuerySet[Book]:
        added = Book.objects.outside_catalog()
        return added.exclude(id__in=visible_added_books(request.user).values("id"))

    def get_paginator(self, request: HttpRequest, *arguments: Any, **options: Any) -> Any:
        paginator: Any = super().get_paginator(request, *arguments, **options)
        if request.GET.keys() <= {"p"}:
            # Each of these counts an index, where the plain count would read every book.
            merged = Book.with_merged.filter(merged_into__isnull=False).count()
            paginator.count = Book.with_merged.count() - merged - self._hidden(request).count()
        return paginator

    def get_urls(self) -> list[URLPattern]:
        site = self.admin_site
        duplicates = site.admin_view(lambda request: merges.duplicates_page(request, site))
        split = site.admin_view(require_POST(self.split_view))
        return [
            path("duplicates/", duplicates, name="duplicates"),
            path("split/<int:edition_id>/", split, name="split_edition"),
            *super().get_urls(),
        ]

    def split_view(self, request: HttpRequest, edition_id: int) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        edition = get_object_or_404(Edition, id=edition_id)
        book = edition.book
        with errors_as_messages(request):
            book = split_edition(edition)
            self.message_user(request, "That edition is now a book of its own.", "success")
        return redirect("admin:books_book_change", book.id)

    @admin.action(description="Merge these into one", permissions=["change"])
    def merge(self, request: HttpRequest, books: QuerySet[Book]) -> HttpResponse | None:
        chosen = list(books.select_related("author").order_by("is_added", "id")[: MOST_MERGED + 1])
        if not 2 <= len(chosen) <= MOST_MERGED:
            self.message_user(request, f"Choose from 2 to {MOST_MERGED} books.", "error")
            return None
        heir = next((book for book in chosen if str(book.id) == request.POST.get("heir")), None)
        if heir is None:
            context = self.admin_site.each_context(request)
            context.update(title="Merge books", books=chosen)
            return TemplateResponse(request, "admin/books/merge.html", context)
        for book in chosen:
            if book != heir:
                merges.merge_into(request, book, heir)
        return None

    @admin.action(description="Take readers’ books into the catalog", permissions=["change"])
    def accept(self, request: HttpRequest, books: QuerySet[Book]) -> None:
        waiting.approve(request, books.filter(is_added=True))

    @admin.action(description="Withdraw these", permissions=["change"])
    def withdraw(self, request: HttpRequest, books: QuerySet[Book]) -> None:
        with errors_as_messages(request):
            count = set_withdrawn(_chosen_ids(books), True)
            self.message_user(request, f"Books withdrawn: {count:,}.", "success")

    @admin.action(description="Bring these back", permissions=["change"])
    def bring_back(self, request: HttpRequest, books: QuerySet[Book]) -> None:
        with errors_as_messages(request):
            count = set_withdrawn(_chosen_ids(books), False)
            self.message_user(request, f"Books brought back: {count:,}.", "success")

    @admin.action(description="Let imports change these again", permissions=["change"])
    def follow_imports(self, request: HttpRequest, books: QuerySet[Book]) -> None:
        with errors_as_messages(request):
            count = forget_edits(_chosen_ids(books))
            self.message_user(request, f"Books that follow imports again: {count:,}.", "success")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Book], search_term: str
    ) -> tuple[QuerySet[Book], bool]:
        if not search_term:
            return queryset, False
        ids = search_books(request.user, search_term, 4 * self.list_per_page, with_withdrawn=True)
        rank = Case(*(When(id=book_id, then=at) for at, book_id in enumerate(ids)), default=0)
        return queryset.filter(id__in=ids).order_by(rank, "id"), False

    add_view = with_site_lock(admin.ModelAdmin.add_view)
    change_view = with_site_lock(admin.ModelAdmin.change_view)

    def save_model(self, request: HttpRequest, obj: Book, form: Any, change: bool) -> None:
        form.write()

    def delete_model(self, request: HttpRequest, obj: Book) -> None:
        delete_books(Book.objects.filter(id=obj.id))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Book]) -> None:
        delete_books(queryset)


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
class AuthorAdmin(DiscreetDeletion[Author]):
    form = AuthorForm
    search_fields = ["name"]
    show_full_result_count = False
    list_per_page = 50

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        # The key's index suits the whole list, and would slow a search down.
        return ["name" if request.GET.get("q") or request.GET.get("term") else "key"]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Author], search_term: str
    ) -> tuple[QuerySet[Author], bool]:
        found = queryset.filter(id__in=search_authors(search_term)) if search_term else queryset
        return found, False

    def save_model(self, request: HttpRequest, obj: Author, form: Any, change: bool) -> None:
        writes.save_edited_author(obj)

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        names, counts, _, _ = super().get_deleted_objects(objs, request)
        books = books_crediting(objs)[:MOST_LISTED]
        protected = [f"{book} (merged)" if book.merged_into_id else str(book) for book in books]
        return names, counts, set(), protected

    def delete_model(self, request: HttpRequest, obj: Author) -> None:
        delete_authors(Author.objects.filter(id=obj.id))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Author]) -> None:
        delete_authors(queryset)
