"""What the tests ask of a whole folder."""


def text_in(folder):
    """The path and the text of every file, in which to look for a trace of somebody."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    return "\n".join(f"{path.relative_to(folder)}\n{path.read_text('utf-8-sig')}" for path in files)
