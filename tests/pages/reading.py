"""Reading pages and posting their forms without a browser."""

import html
import re

SCRIPTED = {"HX-Request": "true"}


def words(response):
    """What a page says, less the values in its forms."""
    markup = re.sub(r"(?s)<(textarea|template)\b.*?</\1>|<[^>]*>", "", response.text)
    return " ".join(html.unescape(markup).split())


def rows(response):
    return [html.unescape(row) for row in re.findall(r'class="row-link[^>]*>([^<]*)', response.text)]


def offered(response):
    return set(re.findall(r'name="do" value="(\w+)"', response.text))


def url_of(claim):
    return f"/claims/{claim['id']}"


def submit(person, claim, do, **fields):
    return person.browser().post(url_of(claim), {"do": do, "claim": claim["id"], **fields}, follow=True)


def form_of(response, do):
    """The hidden fields of the first form that can send this, as a browser would post them."""
    form = next(
        f for f in re.findall(r"(?s)<form\b.*?</form>", response.text) if f'name="do" value="{do}"' in f
    )
    fields = {"do": [do]}
    for name, value in re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', form):
        fields.setdefault(name, []).append(html.unescape(value))
    return fields
