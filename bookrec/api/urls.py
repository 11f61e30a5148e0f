from django.urls import path, re_path
from django.views.generic import TemplateView

from bookrec.api import (
    account,
    auth,
    batch,
    books,
    collections,
    following,
    me,
    people,
    ratings,
    reader_imports,
    recommendations,
    reviews,
    screens,
    sync,
)
from bookrec.api.core import errors, schema

COLLECTION = "collections/<id:collection_id>"

app_name = "api"
urlpatterns = [
    path("auth/signup/", auth.Signup.as_view(), name="signup"),
    path("auth/login/", auth.Login.as_view(), name="login"),
    path("auth/logout/", auth.Logout.as_view(), name="logout"),
    path("auth/reset/", auth.AskForReset.as_view(), name="ask_for_reset"),
    path("auth/reset/confirm/", auth.ConfirmReset.as_view(), name="confirm_reset"),
    path("me/password/", account.MyPassword.as_view(), name="my_password"),
    path("me/email/", account.MyEmail.as_view(), name="my_email"),
    path("me/deletion/", account.MyDeletion.as_view(), name="my_deletion"),
    path("me/devices/", account.MyDevices.as_view(), name="my_devices"),
    path("me/devices/<id:device_id>/", account.MyDevice.as_view(), name="my_device"),
    path("me/sync/", sync.Sync.as_view(), name="sync"),
    path("me/batch/", batch.MyBatch.as_view(), name="batch"),
    path("me/imports/", reader_imports.MyImports.as_view(), name="my_imports"),
    path("me/imports/<id:import_id>/", reader_imports.MyImport.as_view(), name="my_import"),
    path("me/matches/", reader_imports.MyMatches.as_view(), name="my_matches"),
    path("me/matches/<id:match_id>/", reader_imports.MyMatch.as_view(), name="my_match"),
    path("me/export/<slug:export_format>/", reader_imports.MyExport.as_view(), name="export"),
    path("genres/", books.GenreList.as_view(), name="genres"),
    path("home/", screens.HomeRows.as_view(), name="home"),
    path("barcodes/<str:isbn>/", screens.Barcode.as_view(), name="barcode"),
    path("authors/<id:author_id>/books/", books.AuthorsBooks.as_view(), name="authors_books"),
    path("books/", books.BookList.as_view(), name="books"),
    path("books/<id:book_id>/", screens.BookDetail.as_view(), name="book"),
    path("books/<id:book_id>/similar/", books.SimilarBooks.as_view(), name="similar"),
    path("popular/", books.PopularBookList.as_view(), name="popular"),
    path("me/", me.Me.as_view(), name="me"),
    path("me/ratings/", ratings.MyRatings.as_view(), name="my_ratings"),
    path("me/ratings/<id:book_id>/", ratings.MyRating.as_view(), name="my_rating"),
    path("me/recommendations/", recommendations.ForMe.as_view(), name="for_me"),
    path("me/dismissed/", recommendations.MyDismissals.as_view(), name="my_dismissals"),
    path("me/dismissed/<id:book_id>/", recommendations.MyDismissal.as_view(), name="my_dismissal"),
    path("me/ignored/<id:book_id>/", recommendations.MyIgnored.as_view(), name="my_ignored"),
    path("starter-books/", recommendations.StarterBooks.as_view(), name="starter_books"),
    path("suggestions/", recommendations.Suggestions.as_view(), name="suggestions"),
    path("me/books/", ratings.MyBooks.as_view(), name="my_books"),
    path("me/books/<id:book_id>/", ratings.MyBook.as_view(), name="my_book"),
    path("books/<id:book_id>/reviews/", reviews.Reviews.as_view(), name="reviews"),
    path(
        "books/<id:book_id>/following/", following.ReadersOfBook.as_view(), name="readers_of_book"
    ),
    path("reviews/<id:review_id>/report/", reviews.ReportReview.as_view(), name="report_review"),
    path("readers/<username:username>/", people.ReaderDetail.as_view(), name="reader"),
    path(
        "readers/<username:username>/ratings/", people.ReaderRatings.as_view(), name="their_ratings"
    ),
    path("me/follows/", people.MyFollows.as_view(), name="my_follows"),
    path("me/follows/<username:username>/", people.MyFollow.as_view(), name="my_follow"),
    path("me/followers/", people.MyFollowers.as_view(), name="my_followers"),
    path("me/followers/<username:username>/", people.MyFollower.as_view(), name="my_follower"),
    path("me/blocks/", people.MyBlocks.as_view(), name="my_blocks"),
    path("me/blocks/<username:username>/", people.MyBlock.as_view(), name="my_block"),
    path("me/feed/", following.Feed.as_view(), name="feed"),
    path("me/recommendations/following/", following.TheirBooks.as_view(), name="their_books"),
    path(
        "me/recommendations/collections/",
        following.TheirCollections.as_view(),
        name="their_collections",
    ),
    path("me/recommendations/readers/", following.ReadersLikeMe.as_view(), name="readers_like_me"),
    path("collections/", collections.CollectionList.as_view(), name="collections"),
    path("collections/similar/", collections.SimilarToSeen.as_view(), name="collections_like"),
    path(f"{COLLECTION}/", collections.CollectionDetail.as_view(), name="collection"),
    path(f"{COLLECTION}/books/", collections.CollectionBooks.as_view(), name="collection_books"),
    path(
        f"{COLLECTION}/books/<id:book_id>/",
        collections.CollectionBook.as_view(),
        name="collection_book",
    ),
    path(
        f"{COLLECTION}/rating/", collections.MyCollectionRating.as_view(), name="collection_rating"
    ),
    path(f"{COLLECTION}/saved/", collections.CollectionSaved.as_view(), name="collection_saved"),
    path(
        f"{COLLECTION}/similar/",
        collections.SimilarCollections.as_view(),
        name="similar_collections",
    ),
    path(f"{COLLECTION}/suggestions/", collections.FittingBooks.as_view(), name="fitting_books"),
    path(f"{COLLECTION}/report/", reviews.ReportCollection.as_view(), name="report_collection"),
    path("schema/", schema.document, name="schema"),
    path("docs/", TemplateView.as_view(template_name="api.html"), name="docs"),
    re_path(r"^(?:.*/)?$", errors.not_found, name="not_found"),
]
