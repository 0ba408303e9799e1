"""The controls of a page, found by the words that a user sees."""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def field(page, label):
    return page.get_by_label(label, exact=True)


def pick(page, label, option):
    page.locator(".q-select", has=field(page, label)).click()
    page.get_by_role("option", name=option, exact=True).click()
