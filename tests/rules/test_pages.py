"""docs/rules/ is what the rules say today."""

from scripts import rule_pages


def test_the_published_pages_are_current(capsys):
    assert rule_pages.main(["--check"]) == 0, capsys.readouterr().err


def test_check_names_edited_missing_and_orphaned_pages_and_a_run_repairs_them(tmp_path, capsys):
    rule_pages.main([], tmp_path)
    (tmp_path / "print-call.md").write_text("edited")
    (tmp_path / "deep-copy.md").unlink()
    (tmp_path / "gone.md").write_text("a rule that was removed")

    assert rule_pages.main(["--check"], tmp_path) == 1
    complaints = capsys.readouterr().err
    assert complaints.count("is stale") == 3
    assert all(name in complaints for name in ("print-call.md", "deep-copy.md", "gone.md"))
    assert (tmp_path / "print-call.md").read_text() == "edited"

    rule_pages.main([], tmp_path)
    assert rule_pages.main(["--check"], tmp_path) == 0


def test_a_page_tells_the_modes_apart():
    page = rule_pages.render_pages()["tensor-to-scalar.md"]
    assert "| `torch.compile(fullgraph=True)` | 2.4 to 2.9 | `break` |" in page
    assert "| `torch.export` | none |" in page
