"""A whole study in the browser, from photographs to a report."""

from playwright.sync_api import expect

import facespace


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def field(page, label):
    return page.get_by_label(label, exact=True)


def test_from_photographs_to_a_report(visit, go, small_heads, tmp_path):
    page = visit()
    field(page, "Keep it in").fill(str(tmp_path))
    field(page, "Name").fill("a/b")
    button(page, "Begin").click()
    expect(page.locator(".q-field--error")).to_contain_text("“Name” names a folder")
    expect(field(page, "Name")).to_have_value("a/b")
    field(page, "Name").fill("my study")
    page.keyboard.press("Enter")
    study = tmp_path / "my study"

    expect(page.get_by_role("heading", level=1)).to_have_text("Faces")
    page.wait_for_function("window.did_handshake === true")
    field(page, "Folder of photographs").fill(str(small_heads))
    page.get_by_role("checkbox", name="Aligned").click()
    field(page, "Size").fill("64")
    field(page, "Components").fill("3, 90")
    button(page, "Build").click()
    expect(page.locator("[data-setting=components]")).to_contain_text("Too few faces")
    expect(field(page, "Size")).to_have_value("64")
    field(page, "Components").fill("3, 8")
    expect(page.locator(".code").first).to_contain_text("--components 3,8 --size 64 --aligned")

    button(page, "Build").click()
    button(page, "Cancel").click()
    expect(page.get_by_text("Building: cancelled.")).to_be_visible()
    assert not (study / "stimuli").exists()

    button(page, "Build").click()
    expect(page.get_by_role("option")).to_have_count(24)
    assert facespace.open_space(study).settings.size == 64
