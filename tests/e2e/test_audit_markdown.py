"""`audit --format markdown`, as GitHub's own implementation of Markdown renders it."""

import subprocess
from html.parser import HTMLParser

from repositories import IMPORT, SHOP, Repository, dynamic, module

EXTENSIONS = "-e autolink -e footnotes -e strikethrough -e table -e tasklist"
TEXTS = [
    "<img src=x> <b>b</b> </details> <!-- &amp;",
    "[a](http://example.com) www.example.com a@example.com @owner #1 :smile: $x$",
    "`a` ``b`` ``` ```` | *c* _d_ ~~e~~ [^1]",
    "line\n# head\n\n```\n- [ ] f",
]


class Page(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.code, self.prose, self.is_in_code = set(), "", "", False
        command = ["cmark-gfm", "--unsafe", *EXTENSIONS.split()]
        self.feed(subprocess.check_output(command, input=markdown, text=True))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.is_in_code = tag == "code"

    def handle_endtag(self, tag):
        self.is_in_code = False

    def handle_data(self, data):
        if self.is_in_code:
            self.code += data
        else:
            self.prose += data


def test_users_text_stays_text(tmp_path):
    shop = Repository.create(tmp_path, SHOP)
    shop.shell("git branch '<i>`@owner'")
    names = ["``` @owner <b>\n# x", "`"]
    files = {f"test/{name}/parallel_driver_{name}": "exit" for name in names}
    shop.write(files | {"app/@owner`.py": module(*TEXTS, *TEXTS), "@owner```.Dockerfile": ""})
    shop.write({"@owner```.Dockerfile": SHOP["Dockerfile"]})
    arguments = "--since", "<i>`@owner"
    page = Page(shop.audit(*arguments, "--format", "markdown", code=1).stdout)
    assert page.tags == set("h2 h3 p strong ul li pre code details summary".split())
    assert "@" not in page.prose and "`" not in page.prose
    findings = shop.findings(*arguments)
    assert len(findings) > 2 * len(TEXTS)
    for finding in findings:
        assert finding["message"] in page.code
    assert page.prose.index("missing-shebang") < page.prose.index("Properties")


def test_it_fits_a_comment_and_keeps_the_gravest(tmp_path):
    shop = Repository.create(tmp_path, SHOP)
    calls = "".join(dynamic(f"f{n}") for n in range(1500))
    long = module(*(f"{n}{'é`' * 2000}" for n in range(300)))
    shop.write({"app/a.py": IMPORT + calls, "app/b.py": long, "test/shop/z.sh": "#!/bin/sh\n"})
    markdown = shop.audit("--since", "HEAD", "--format", "markdown", code=1).stdout
    assert len(markdown.encode()) < 65536
    page = Page(markdown)
    assert "1 error, 1500 warnings, 300 notes" in page.prose and "z.sh" in page.code
    assert page.prose.count("There is no room for") == 2 and "Image of Dockerfile" in page.code


def test_without_findings(tmp_path):
    shop = Repository.create(tmp_path, {"a.py": module("a")})
    page = Page(shop.audit(".", "--format", "markdown", code=0).stdout)
    assert page.prose.strip() == "assertcat: no findings" and "Checked 1 assertion" in page.code
