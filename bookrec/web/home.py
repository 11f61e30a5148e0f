from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from bookrec.presenters import screens
from bookrec.web import visit


def home(request: HttpRequest) -> HttpResponse:
    screen = screens.home(request.user, visit.seen(request, "books"))
    return render(request, "pages/home.html", screen._asdict())
