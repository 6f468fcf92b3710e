"""What a newcomer's browser asks of a new server. CI also runs this on the installed wheel."""

import re

import httpx

from tests.installations import send_form

PASSWORD = "a long first password"


def test_the_first_admin_logs_in_and_gets_a_page_with_its_static_files(installation):
    link = re.search(r"\S+/welcome/\S+", installation.serve())[0]
    with httpx.Client(follow_redirects=True, timeout=60) as browser:
        send_form(browser, link, name="mina", password=PASSWORD, space="support").raise_for_status()
    with httpx.Client(base_url=installation.url, follow_redirects=True, timeout=60) as browser:
        page = send_form(browser, "/login", name="mina", password=PASSWORD).raise_for_status()
        assert page.url.path == "/s/support/"
        files = set(re.findall(r'"(/static/[^"#]+)', page.text))
        assert {"css", "js", "svg"} <= {file.partition("?")[0].rpartition(".")[2] for file in files}
        for file in files:
            assert browser.get(file).raise_for_status().content
