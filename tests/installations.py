"""What tests of the product in processes of its own need."""

import re

from deploy.installation import MANAGE, Installation
from deploy.services import PATIENCE_SECONDS, wait_until

__all__ = ["MANAGE", "PATIENCE_SECONDS", "Installation", "send_form", "wait_until"]


def send_form(browser, address, files=None, **fields):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get(address).text)[1]
    return browser.post(address, data={"csrfmiddlewaretoken": token, **fields}, files=files)
