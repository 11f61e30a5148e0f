from django.urls import path, re_path
from drf_spectacular.views import SpectacularJSONAPIView

from bookrec.api import auth, books, errors, me, ratings, recommendations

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
    path("schema/", SpectacularJSONAPIView.as_view(authentication_classes=[]), name="schema"),
    re_path(r"^(?:.*/)?$", errors.not_found, name="not_found"),
]
