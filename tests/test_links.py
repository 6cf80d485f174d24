import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_every_link_in_the_manual_leads_to_a_file():
    pages = [ROOT / "README.md", ROOT / "results/README.md", *ROOT.glob("docs/**/*.md")]
    links = [
        page.parent / target
        for page in pages
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
