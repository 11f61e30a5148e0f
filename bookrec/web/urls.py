from allauth.account import views as allauth
from django.urls import path

from bookrec.web import account, books, for_you, home, popular, ratings, search, setup, welcome

urlpatterns = [
    path("", home.home, name="home"),
    path("books/<int:book_id>/", books.book, name="book"),
    path("books/<int:book_id>/rate/", ratings.rate, name="rate"),
    path("books/<int:book_id>/dismiss/", for_you.dismiss, name="dismiss"),
    path("books/<int:book_id>/ignore/", for_you.ignore, name="ignore"),
    path("for-you/", for_you.for_you, name="for_you"),
    path("for-you/not-interested/", for_you.dismissed, name="dismissed"),
    path("welcome/", welcome.welcome, name="welcome"),
    path("authors/<int:author_id>/", books.author, name="author"),
    path("popular/", popular.popular, name="popular"),
    path("search/", search.search, name="search"),
    path("search/suggest/", search.suggest, name="suggest"),
    path("my-books/", ratings.my_books, name="my_books"),
    path("account/", account.account, name="account"),
    path("accounts/signup/", allauth.signup, name="account_signup"),
    path("accounts/login/", allauth.login, name="account_login"),
    path("accounts/logout/", allauth.logout, name="account_logout"),
    path("accounts/inactive/", allauth.account_inactive, name="account_inactive"),
    path("accounts/password/change/", account.change_password, name="account_change_password"),
    path("setup/<str:token>/", setup.setup, name="setup"),
]
