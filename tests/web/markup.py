"""Reads the pages that Flask's test client gets."""

import html
import re


def section(page, name):
    return page.text.partition(f'id="{name}"')[2].partition("</section>")[0]


def cases_in(page):
    """Those of its list of cases, or of differences."""
    cells = re.findall("<code>(.*?)</code>", section(page, "cases") or section(page, "changes"))
    return [html.unescape(re.sub("<[^>]*>", "", cell)) for cell in cells]


def links(markup):
    return [html.unescape(it) for it in re.findall('<a [^>]*href="([^"]*)"', markup)]


def crawl(browser):
    """Follow every link within the lab, once for each path and set of query keys."""
    pages, seen, waiting = [], set(), ["/"]
    while waiting:
        url = waiting.pop()
        if (shape := re.sub(r"=[^&]*", "", url)) not in seen:
            seen.add(shape)
            pages.append(page := browser.get(url))
            assert page.status_code == 200, url
            for link in re.findall(r'<a [^>]*href="([/?][^"#]*)', page.text):
                waiting.append(html.unescape(page.request.path + link if link[0] == "?" else link))
    return pages
