import shutil

from playwright.sync_api import expect


def test_a_study_is_found_with_the_chooser_by_keyboard(visit, small_study, tmp_path):
    shutil.copytree(small_study, tmp_path / "Müller's <i>faces")
    page = visit()
    page.get_by_role("button", name="Open another").press("Enter")
    chooser = page.get_by_role("dialog")
    chooser.get_by_label("Folder", exact=True).fill(str(tmp_path))
    chooser.get_by_role("button", name="Choose this folder").click()
    expect(page.get_by_role("alert").filter(has_text="is not a study")).to_be_visible()
    expect(chooser).to_have_count(0)

    page.get_by_role("button", name="Open another").press("Enter")
    chooser.get_by_label("Folder", exact=True).fill(f'"{tmp_path}"')
    page.keyboard.press("Enter")
    expect(chooser.get_by_label("Folder", exact=True)).to_have_value(str(tmp_path))
    chooser.get_by_role("button").filter(has_text="Müller's <i>faces").press("Enter")
    expect(chooser.get_by_role("button").filter(has_text="stimuli")).to_be_visible()
    expect(chooser.get_by_label("Folder", exact=True)).to_be_focused()
    chooser.get_by_role("button", name="Choose this folder").press("Enter")
    expect(page.locator(".study-name")).to_have_text("Müller's <i>faces")


def test_a_job_outlives_its_tab_and_is_cancelled_from_another(visit, laptop, tmp_path):
    demo = tmp_path / "demo"
    demo.mkdir()
    first_tab = visit(demo, tab=laptop.new_page())
    address = first_tab.url
    first_tab.goto(address.replace("faces?", "?"))
    first_tab.get_by_label("Folder for the demo", exact=True).fill(str(demo))
    first_tab.get_by_role("button", name="Make the demo").click()
    expect(first_tab.locator(".job")).to_contain_text("Making the demo…")
    first_tab.goto("about:blank")

    second_tab = laptop.new_page()
    second_tab.goto(address)
    second_tab.get_by_role("button", name="Cancel").click()
    expect(second_tab.locator(".job")).to_contain_text("Making the demo: cancelled.")
    assert not (demo / "report").exists()
