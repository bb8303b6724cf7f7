"""The HTML report, in Chromium."""

import json
import os
import re
import subprocess

import pytest
from harness import PROGRAM, ROOT, assertcat
from page_helpers import LOST, bank_timeline, line, process, write_run, write_timeline
from playwright.sync_api import expect
from report_helpers import READY, record, run_json, shell_template

MARKUP = "</script></bdi><img src=x onerror=\"document.title='ran'\"><!-- ]]> &amp; {0}"
ODD = MARKUP + " \x1b[2J\0\u202e\uffff RAW"
PHONE = {"width": 375, "height": 700}

expect.set_options(timeout=30_000)


def html_of(*paths, code=1, **options):
    return assertcat("report", *paths, "--format=html", code=code, **options).stdout


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    """Timelines 2 and 3 lose a payment, and a command fails in 4."""
    run = write_run(tmp_path_factory.mktemp("bank"))
    for number in (1, 2, 3):
        bank_timeline(run, number, fails=number > 1, flood=60)
    log = record("Cache warmed", "sometimes", details={"key": "needle"})
    log += record('say "hi" twice', "reachable", hit=False)
    history = line(1, "finally_audit#1", "start") + line(2, "finally_audit#1", "exit", "code 3")
    write_timeline(run, 4, [process("finally_audit", 1, 2, code=3)], history, log=log)
    return html_of(run)


def visible(scope, selector):
    return scope.locator(f"{selector} >> visible=true").all_inner_texts()


def timelines(page):
    return [int(re.search(r"\d+", title)[0]) for title in visible(page, ".timeline h3")]


def failure(page):
    return page.locator(".property", has=page.locator(".message", has_text=LOST))


def test_a_failure_says_what_went_wrong_and_why(bank, open_page):
    row = failure(open_page(bank))
    facts = dict(zip(visible(row, "dt"), visible(row, "dd"), strict=True))
    assert list(facts)[0] == "details" and facts["details"] == '{"short": 3}'
    assert facts["failed"] == "in 2 of 4 timelines: 2, 3"
    assert [" ".join(text.split()) for text in visible(row, ".events li")] == [
        "2.000 to 5.000 s db is paused, ended 3.000 s before the failure",
        "5.010 to 5.020 s db is killed, ended 2.980 s before the failure",
        "7.000 to 8.500 s db is cut off from a, b (cuts only db ↔ a and db ↔ b, both ways), "
        "in force at the failure",
    ]
    assert [text.split("\t") for text in visible(row, "tr")[1:]] == [
        ["a service is cut off from its peers", "2 of 2", "2 of 2", "0 of 2"],
        ["a service is killed", "2 of 2", "0 of 2", "0 of 2"],
        ["a service is paused", "2 of 2", "0 of 2", "1 of 2"],
    ]
    row.locator(".history ol").scroll_into_view_if_needed()
    expect(row.locator(".history .bad")).to_be_in_viewport()


def test_a_history_is_filtered_by_source(bank, open_page):
    row = failure(open_page(bank))
    row.get_by_label("parallel_driver_pay").check()
    assert visible(row, ".out span") == ["paying invoice-2"]
    assert (len(visible(row, ".fault")), len(visible(row, ".history .bad"))) == (3, 1)
    row.get_by_label("db", exact=True).check()
    assert (len(visible(row, ".out")), visible(row, ".event span")) == (62, [])
    row.get_by_label("With starts").check()
    assert visible(row, ".event span") == ["started", "started"]


def test_links_and_bars_lead_to_timelines_and_lines(bank, open_page):
    page = open_page(bank)
    failure(page).get_by_role("link", name="3", exact=True).click()
    expect(page.locator(":target h3")).to_contain_text("Timeline 3")
    card = page.locator(".timeline").nth(2)
    expect(card).to_be_in_viewport()
    assert card.locator(".lanes .kill").bounding_box()["width"] >= 8
    for mark, text in {"kill": "db is killed", "violation": LOST, "command": "started"}.items():
        card.locator(f".lanes .{mark}").click()
        expect(card.locator("li:target")).to_contain_text(text)
        expect(card.locator("li:target")).to_be_in_viewport()
    expect(card.locator(".same.out span")).to_have_text(["paying invoice-3"])
    card.get_by_label("faults and failures").and_(card.locator("input")).check()
    card.locator(".lanes .service").click(position={"x": 5, "y": 5})
    expect(card.locator("li:target")).to_be_visible()


def test_faults_and_exit_codes_are_within_reach_of_the_keyboard(bank, open_page):
    page = open_page(bank, viewport=PHONE)
    covered = """() => {
      const box = document.activeElement.getClientRects()[0];
      const top = document.elementFromPoint(box.x + 5, Math.max(box.y, 0) + 5);
      return !document.activeElement.contains(top);
    }"""
    reached = []
    while not reached or "finally_audit exited with code 3" not in reached[-1]:
        assert len(reached) < 100
        page.keyboard.press("Tab")
        reached.append(page.evaluate("document.activeElement.closest('li')?.innerText ?? ''"))
    assert sum("db is killed" in text for text in reached) == 3
    page.keyboard.press("Enter")
    expect(page.locator("li.bad:target")).to_be_focused()
    for _ in range(12):
        page.keyboard.press("Shift+Tab")
        assert not page.evaluate(covered)


def test_counts_and_timelines_follow_every_filter(bank, open_page):
    page = open_page(bank)
    buttons = page.locator("#filters button")
    expect(buttons).to_have_text(
        ["All 8", "Failed 3", "Passed 5", "Never reached 1", "Not cataloged 1"]
    )
    page.get_by_role("button", name="Passed").click()
    assert (len(visible(page, ".message")), timelines(page)) == (5, [1])
    page.get_by_role("button", name="Never reached").click()
    assert (visible(page, ".message"), timelines(page)) == (['say "hi" twice'], [])
    page.get_by_role("button", name="Failed").click()
    assert timelines(page) == [2, 3, 4]
    page.get_by_label("Kind").select_option("always")
    assert (visible(page, ".message"), timelines(page)) == ([LOST], [2, 3])
    page.get_by_label("Search").fill("payment")
    assert [text.split()[-1] for text in buttons.all_inner_texts()] == ["1", "1", "0", "0", "0"]
    expect(page.get_by_role("status")).to_have_text(
        "Showing 1 of 8 properties and 2 of 4 timelines"
    )


def test_the_search_reads_the_users_words_only(bank, open_page):
    page = open_page(bank)
    for words, messages, numbers in [
        ("false", [], []),
        ("copy", [], []),
        (f'"{LOST}"', [LOST], [2, 3]),
        ('"lost is no"', [], []),
        ('"say "hi" twice"', ['say "hi" twice'], []),
        ("WARMED cache", ["Cache warmed"], []),
        ("needle", ["Cache warmed"], []),
        ("invoice-1", [], [1]),
    ]:
        page.get_by_label("Search").fill(words)
        assert (visible(page, ".message"), timelines(page)) == (messages, numbers), words


def test_back_restores_the_controls_and_the_rows_together(bank, open_page):
    page = open_page(bank)
    page.get_by_role("button", name="Failed").click()
    page.get_by_label("Kind").select_option("always")
    page.get_by_label("Search").fill("payment")

    def is_as_it_was_left():
        expect(page.get_by_label("Search")).to_have_value("payment")
        expect(page.get_by_label("Kind")).to_have_value("always")
        expect(page.get_by_role("button", pressed=True)).to_have_text("Failed 1")
        assert visible(page, ".message") == [LOST]
        assert page.locator("fieldset :checked, .history li[hidden]").count() == 0

    failure(page).get_by_label("db", exact=True).check()
    page.goto("about:blank")
    page.go_back()
    is_as_it_was_left()
    failure(page).get_by_role("link", name="3", exact=True).click()
    page.get_by_label("Search").fill("other")
    page.go_back()
    is_as_it_was_left()


def test_it_is_whole_without_javascript(bank, open_page):
    page = open_page(bank, java_script_enabled=False)
    assert visible(page, "button, input, select") == []
    assert {"paying invoice-2", "started"} <= set(visible(failure(page), ".history span"))
    page.locator(".timeline .events a").last.click()
    expect(page.locator("li.bad:target")).to_be_in_viewport()


def test_nothing_is_cut_off_or_collides_on_a_phone(bank, open_page):
    page = open_page(bank, viewport=PHONE)
    page.locator(".timeline summary").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    cut_off = "all => all.filter(each => each.scrollWidth > each.clientWidth + 1).length"
    assert page.locator(".lane b, .history ol, dd, summary").evaluate_all(cut_off) == 0
    labels = page.locator(".timeline").first.locator(".axis span >> visible=true")
    boxes = [label.bounding_box() for label in labels.all()]
    assert len(boxes) > 2
    assert all(a["x"] + a["width"] + 8 < b["x"] for a, b in zip(boxes, boxes[1:], strict=False))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_mark_of_the_legend_stands_out(bank, open_page, scheme):
    page = open_page(bank, color_scheme=scheme)
    contrasts = page.locator("main > .legend i").evaluate_all("""marks => {
      const paint = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
      const page = getComputedStyle(document.body).backgroundColor;
      const luminance = colour => {
        for (paint.fillStyle of [page, colour]) paint.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map(c => (c / 255) ** 2.2);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
      };
      return marks.map(mark => getComputedStyle(mark)).map(style => {
        const colour = style.borderTopStyle == "none" ? style.backgroundColor : style.borderColor;
        return Math.max(luminance(colour) / luminance(page), luminance(page) / luminance(colour));
      });
    }""")
    assert len(contrasts) == 9 and min(contrasts) > 2


def test_the_copied_command_repeats_the_failure(tmp_path, open_page):
    body = f"""sleep 0.3; echo "the ledger is <short>"
cat >> "$ANTITHESIS_SDK_LOCAL_OUTPUT" <<'END'
{record(LOST, condition=False)}END"""
    shell_template(tmp_path / "t", singleton_driver_pay=body)
    service = f"db=echo 'db is up'\n{READY}; exec sleep 99"
    options = ["--timelines=1", "--faults=pause", "--fault-interval=0.05", "--setup-timeout=60"]
    run_json(tmp_path, "--service", service, *options, code=1)
    html = (tmp_path / "out/report.html").read_text()
    page = open_page(html, permissions=["clipboard-read", "clipboard-write"])
    row = failure(page)
    assert visible(row, ".out span") == ["db is up", "the ledger is <short>"]
    row.locator(".lanes .violation").click()
    expect(row.locator("li:target")).to_contain_text(f'FAIL always "{LOST}" is false')
    row.get_by_role("button", name="Copy").click()
    expect(row.get_by_role("button")).to_have_text("Copied")
    done = subprocess.run(
        ["sh", "-c", page.evaluate("navigator.clipboard.readText()")],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 1 and LOST in done.stdout, done.stderr


def test_text_stays_text_in_every_field(tmp_path, open_page):
    run = write_run(tmp_path / "<img src=x>\u202e", command=ODD)
    spans = [process(ODD, 0, 2, code=1) | {"tail": ODD, "output": ODD}]
    cut = {"type": "network", "cut": "one-way", "links": [{"from": ODD, "to": ODD}]}
    spans += [cut | {"name": ODD, "start": 0, "end": 1}]
    seen = {"time": 1, "name": ODD, "number": 1, "message": ODD, "tail": ODD}
    place = {"file": ODD, "function": ODD, "begin_line": 1}
    log = record(ODD, condition=False, details={"d": ODD}, location=place)
    log += record("RAW", details={"d": "RAW"}, location=place | {"file": "RAW"})
    history = "".join(line(1, "<img>\u202eRAW#1", type, ODD) for type in ("|", "fault", "FAIL"))
    log = log.replace('"RAW"', '"\udcff"').encode(errors="surrogateescape")
    history = history.encode().replace(b"RAW", b"\xff") + b"no entry\n"
    write_timeline(run, 1, spans, history, [seen], log, template=ODD)
    html = html_of(run, write_run(tmp_path / "other"))
    assert not set(html) & set("\x1b\0\u202e")
    page = open_page(html)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    shown = MARKUP + " \\x1b[2J\\x00\\u202e"
    for field in (".message", "dd code", ".lane b", ".out span", ".events bdi", "h3 small"):
        assert any(shown in text for text in visible(page, field)), field
    assert "1 line of that file could not be read." in visible(page, ".warning")


def test_several_runs_are_told_apart(tmp_path, open_page):
    for name in ("east", "west"):
        bank_timeline(write_run(tmp_path / name), 1, fails=True)
    page = open_page(html_of("east", "west", cwd=tmp_path))
    failure(page).get_by_role("link", name="1 of west", exact=True).click()
    expect(page.locator(":target h3")).to_contain_text("Timeline 1 of west")
    assert "Timeline 1 of east" in visible(page, ".timeline h3")[0]


def test_a_run_with_no_history_gives_a_whole_page(open_page):
    folder = ROOT / "fixtures/runs/0.1.0-faults"
    page = open_page(html_of(folder))
    expected = json.loads((folder / "verdicts.json").read_text())
    assert visible(page, ".message") == [each["message"] for each in expected]
    text = page.locator("main").inner_text()
    for words in ("the books differ by 3", "db is killed", "This timeline has no history"):
        assert words in text
    assert timelines(page) == [1, 2] and page.locator(".lanes .kill").count() > 0


def test_a_plain_log_gives_a_whole_page(open_page):
    page = open_page(html_of("-", input=record(LOST, condition=False, details={"short": 3})))
    assert visible(page, "dd")[:2] == ['{"short": 3}', "false in 1 of 1 logged hit"]
    page.get_by_label("Search").fill("other")
    expect(page.get_by_role("status")).to_have_text("Showing 0 of 1 properties")


def test_a_huge_run_keeps_what_explains_each_failure(tmp_path, open_page):
    run = write_run(tmp_path / "run")
    for number in range(1, 261):
        bank_timeline(run, number, fails=number > 20, flood=5000 if number % 20 == 1 else 400)
    html = html_of("run", cwd=tmp_path)
    assert len(html.encode()) < 10_000_000
    page = open_page(html)
    assert page.locator(".timeline.fail .history .bad").count() == 240
    assert page.locator(".timeline.fail .history .fault").count() == 3 * 240
    assert visible(page, ".warning")[0].startswith("The page has no room for 10 more timelines")
    row = failure(page)
    assert "paying invoice-21" in visible(row, ".out span")
    assert len(visible(row, "dd > a")) == 20 + 1
    row.get_by_text("The others").click()
    row.get_by_role("link", name="200", exact=True).click()
    expect(page.locator(":target h3")).to_be_in_viewport()
    page.locator(":target .events .bad a").click()
    expect(page.locator("li.bad:target")).to_be_in_viewport()
    kept = row.locator(".history li[id]").count()
    assert kept + sum(map(int, visible(row, ".gap b"))) == 5008
    assert visible(row, ".extent") == [
        f"{kept} of 5008 lines, the nearest to failures and faults. "
        "The whole is in run/timeline-21/history.log"
    ]
    dangling = "all => all.filter(link => !document.getElementById(link.hash.slice(1))).length"
    assert page.locator("a[href]").evaluate_all(dangling) == 0
