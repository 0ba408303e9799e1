from playwright.sync_api import expect


def test_a_new_study_needs_a_name_and_keeps_what_was_typed(visit, tmp_path):
    page = visit()
    page.get_by_label("Keep it in", exact=True).fill(f'"{tmp_path}"')
    page.get_by_label("Name", exact=True).fill("a/b")
    page.get_by_role("button", name="Begin").click()
    expect(page.locator(".q-field--error")).to_contain_text("“Name” names a folder")
    expect(page.get_by_label("Name", exact=True)).to_have_value("a/b")
    page.get_by_label("Name", exact=True).fill("Müller's faces")
    page.keyboard.press("Enter")
    expect(page.locator(".study-name")).to_have_text("Müller's faces")
    assert (tmp_path / "Müller's faces").is_dir()


def test_a_recent_study_opens(visit, study):
    page = visit(study)
    expect(page.get_by_role("heading", level=1)).to_have_text("Faces")
