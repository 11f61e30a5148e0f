from django.urls import path, re_path
from drf_spectacular.views import SpectacularJSONAPIView

from bookrec.api import (
    auth,
    books,
    collections,
    errors,
    following,
    me,
    people,
    ratings,
    recommendations,
    reviews,
)

app_name = "api"
urlpatterns = [
    path("auth/signup/", auth.Signup.as_view(), name="signup"),
    path("auth/login/", auth.Login.as_view(), name="login"),
    path("auth/logout/", auth.Logout.as_view(), name="logout"),
    path("books/", books.BookList.as_view(), name="books"),
    path("books/<int:book_id>/", books.BookDetail.as_view(), name="book"),
    path("books/<int:book_id>/similar/", books.Similar.as_view(), name="similar"),
    path("popular/", books.Popular.as_view(), name="popular"),
    path("me/", me.Me.as_view(), name="me"),
    path("me/ratings/", ratings.MyRatings.as_view(), name="my_ratings"),
    path("me/ratings/<int:book_id>/", ratings.MyRating.as_view(), name="my_rating"),
    path("me/recommendations/", recommendations.ForMe.as_view(), name="for_me"),
    path("me/dismissed/", recommendations.MyDismissals.as_view(), name="my_dismissals"),
    path("me/dismissed/<int:book_id>/", recommendations.MyDismissal.as_view(), name="my_dismissal"),
    path("me/ignored/<int:book_id>/", recommendations.MyIgnored.as_view(), name="my_ignored"),
    path("starter-books/", recommendations.StarterBooks.as_view(), name="starter_books"),
    path("suggestions/", recommendations.Suggestions.as_view(), name="suggestions"),
    path("me/books/", ratings.MyBooks.as_view(), name="my_books"),
    path("me/books/<int:book_id>/", ratings.MyBook.as_view(), name="my_book"),
    path("books/<int:book_id>/reviews/", reviews.Reviews.as_view(), name="reviews"),
    path(
        "books/<int:book_id>/following/", following.ReadersOfBook.as_view(), name="readers_of_book"
    ),
    path("reviews/<int:review_id>/report/", reviews.ReportReview.as_view(), name="report_review"),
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
    path("me/recommendations/following/", following.Books.as_view(), name="their_books"),
    path(
        "me/recommendations/collections/", following.Collections.as_view(), name="their_collections"
    ),
    path("me/recommendations/readers/", following.ReadersLikeMe.as_view(), name="readers_like_me"),
    path("collections/", collections.CollectionList.as_view(), name="collections"),
    path("collections/similar/", collections.SimilarToSeen.as_view(), name="collections_like"),
    path(
        "collections/<int:collection_id>/",
        collections.CollectionDetail.as_view(),
        name="collection",
    ),
    path(
        "collections/<int:collection_id>/books/",
        collections.CollectionBooks.as_view(),
        name="collection_books",
    ),
    path(
        "collections/<int:collection_id>/books/<int:book_id>/",
        collections.CollectionBook.as_view(),
        name="collection_book",
    ),
    path(
        "collections/<int:collection_id>/rating/",
        collections.CollectionRating.as_view(),
        name="collection_rating",
    ),
    path(
        "collections/<int:collection_id>/saved/",
        collections.CollectionSaved.as_view(),
        name="collection_saved",
    ),
    path(
        "collections/<int:collection_id>/similar/",
        collections.Similar.as_view(),
        name="similar_collections",
    ),
    path(
        "collections/<int:collection_id>/suggestions/",
        collections.FittingBooks.as_view(),
        name="fitting_books",
    ),
    path(
        "collections/<int:collection_id>/report/",
        reviews.ReportCollection.as_view(),
        name="report_collection",
    ),
    path("schema/", SpectacularJSONAPIView.as_view(authentication_classes=[]), name="schema"),
    re_path(r"^(?:.*/)?$", errors.not_found, name="not_found"),
]
