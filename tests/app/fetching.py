"""Fetching the app as a browser would, but with none. The tests of installations use this too."""

import re
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener

LINKED_FILE = re.compile(r'<(?:script|link)\b[^>]*\b(?:src|href)="(/[^"]*)"')


def fetch_first_screen(address):
    """The page at the printed address. An error is raised unless all its files are served too."""
    opener = build_opener(ProxyHandler({}))
    with opener.open(address) as response:
        page = response.read().decode()
    links = LINKED_FILE.findall(page)
    assert links, page
    for link in links:
        with opener.open(urljoin(address, link)) as response:
            assert response.read(), link
            if link.endswith(".js"):  # Windows' registry may call it plain text, which never runs
                assert "javascript" in response.headers["Content-Type"], link
    return page
