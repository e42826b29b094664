"""What a person does and sees in a browser."""

from playwright.sync_api import expect


def button(place, name):
    return place.get_by_role("button", name=name, exact=True).first


def link(place, name):
    return place.get_by_role("link", name=name).first


def row(page, text):
    return page.get_by_role("row").filter(has_text=text)


def says(page, text):
    expect(page.locator("main")).to_contain_text(text)


def lacks(page, text):
    expect(page.locator("main")).not_to_contain_text(text)


def choose_in_menu(page, user, item):
    button(page, user).click()
    with page.expect_navigation():
        page.locator(".dropdown-menu").get_by_text(item).click()
