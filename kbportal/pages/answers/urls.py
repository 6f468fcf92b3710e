from django.urls import path

from kbportal.pages.answers import check, examples, gaps, picking, quality

urlpatterns = [
    path("s/<space>/answers", check.check, name="answers"),
    path("s/<space>/answers/articles", picking.articles, name="answer_articles"),
    path("s/<space>/answers/gaps", gaps.gaps, name="answer_gaps"),
    path("s/<space>/answers/quality", quality.quality, name="answer_quality"),
    path("s/<space>/answers/examples", examples.examples, name="answer_examples"),
]
