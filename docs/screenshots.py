"""Makes the README's pictures from the demo: python docs/screenshots.py

Needs the test dependencies, and chromium on the PATH.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

DOCS = Path(__file__).resolve().parent
# Each picture's name, its screen, and the row to open there.
PICTURES = [
    ("review-queue", "queue", "Refunds on an unused yearly subscription"),
    ("dispute", "disputes", "Syncing bookings with Google Calendar"),
    ("insights", "insights", ""),
]


@contextmanager
def demo() -> Iterator[str]:
    """Yields the link that logs a reviewer in."""
    command = [sys.executable, str(DOCS.parent / "manage.py"), "serve", "--demo", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            links = (
                found[0] for line in server.stdout or () if (found := re.search(r"\S+/welcome/\S+", line))
            )
            yield next(links, None) or sys.exit("The demo did not start.")
        finally:
            server.terminate()


def main() -> None:
    with demo() as link, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(
            base_url=link.partition("/welcome/")[0],
            viewport={"width": 1440, "height": 900},
        )
        page.goto(link)
        page.get_by_role("button", name="Log in").click()
        page.wait_for_url("**/s/support/")
        for name, screen, row in PICTURES:
            page.goto(f"/s/support/{screen}")
            if row:
                page.goto(page.locator(".row-link", has_text=row).first.evaluate("link => link.href"))
            page.screenshot(path=DOCS / "images" / f"{name}.png", animations="disabled")


if __name__ == "__main__":
    main()
