"""Questions, feedback and examples, by API and on the Answers page."""

from benchmarks.speed.stand import SPACE
from benchmarks.speed.stopwatch import Stopwatch

ARTICLE = "s1"


def examples_of(texts: list[str]) -> list[object]:
    """The opening of each text asks for the article in the same place, which the smallest installation has too."""
    return [{"question": text[:80], "article": f"s{place}"} for place, text in enumerate(texts)]


def api(watch: Stopwatch, texts: list[str]) -> None:
    question = _reported(watch, texts[0])
    watch.call("DELETE /questions/{id}", f"DELETE /questions/{question}", None, "ada")
    teaching = {"scope": SPACE, "examples": examples_of(texts[1:])}
    (example,) = watch.call("POST /examples", "POST /examples", teaching, "ada")["items"]
    watch.call("The first resolve after teaching", f"POST /resolve?scope={SPACE}", {"body": texts[1][:60]})
    watch.call("GET /examples", f"GET /examples?scope={SPACE}", None, "ada")
    watch.call("DELETE /examples/{id}", f"DELETE /examples/{example['id']}", None, "ada")


def forms(watch: Stopwatch, texts: list[str]) -> None:
    question = _reported(watch, texts[0])
    watch.open_page("Opening a question", f"answers?item={question}", target="detail")
    watch.open_page("Teaching a question", "answers", {"question": question, "article": ARTICLE})
    gap = {"question": _reported(watch, texts[0]), "article": ARTICLE}
    watch.open_page("Teaching a gap", "answers/gaps", gap)
    watch.open_page(
        "Deleting a question", "answers", {"question": _reported(watch, texts[0]), "do": "delete"}
    )
    watch.open_page("Saving an example", "answers/examples", {"question": texts[1][:80], "article": "none"})
    watch.post_file("Uploading two examples", "answers/examples", "file", examples_of(texts[2:]))
    (newest,) = watch.call("", f"GET /examples?scope={SPACE}&limit=1", None, "ada")["items"]
    watch.open_page("Deleting an example", "answers/examples", {"delete": newest["id"]})
    watch.open_page("Setting the least score", "answers/quality", {"min_score": 0.4 + len(texts[0]) / 1e4})


def _reported(watch: Stopwatch, text: str) -> str:
    """Reports a wrong answer, and returns the id of its question."""
    report = {"scope": SPACE, "body": text[:80], "served": ARTICLE, "verdict": "wrong"}
    masked = watch.call("POST /feedback", "POST /feedback", report)["question"]
    listed = watch.call("GET /questions", f"GET /questions?scope={SPACE}", None, "ada")["items"]
    return str(next(each["id"] for each in listed if each["question"] == masked))
