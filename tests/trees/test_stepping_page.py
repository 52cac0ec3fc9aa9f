"""The page that steps through a search, in a real browser."""

import shutil

import pytest
from commands import gamesearch
from forests import TOLL

from gamesearch.trees import Leaf, Max, Min, Tree, draw, parse

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
AWKWARD = ["</script>", "<img onerror=f()>", "<!--<script>", "&amp;", "$title ${style}", "]]>'\""]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def tab():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser.new_page(viewport={"width": 1000, "height": 600}, offline=True)
        browser.close()


@pytest.fixture
def show(tab, tmp_path):
    """Opens the page of a tree. The page must raise no error, and load nothing but itself."""
    path, events = tmp_path / "page.html", []

    def note(event):
        events.append(getattr(event, "url", event))

    def show(tree=None, **options):
        if tree is not None:
            draw(tree, path, **options)
        tab.goto(path.as_uri())
        return tab

    for name in "request", "pageerror", "console":
        tab.on(name, note)
    yield show
    for name in "request", "pageerror", "console":
        tab.remove_listener(name, note)
    assert set(events) == {path.as_uri()}


def notes(page, node):
    return page.locator(f"#node{node} .note").all_text_contents()


def skipped(page):
    return page.locator('g[data-state="skipped"]').all_text_contents()


def test_it_steps_forwards_and_back(show, tmp_path):
    gamesearch("tree", "-", "--draw", tmp_path / "page.html", keys="[[3, 12, 8], [2, 4, 6]]")
    page = show()
    start = page.inner_text("main"), page.inner_text("header")
    assert notes(page, 0) == ["", "\u03b1=-∞", "β=+∞"]
    page.fill("#slider", "12")
    page.keyboard.press("ArrowRight")  # the slider has the focus, and must not move a second time
    assert page.inner_text("#sentence").startswith("Cut: this node is worth at most 2")
    assert (notes(page, 5), skipped(page)) == (["≤ 2", "\u03b1=3", "β=+∞"], ["4", "6"])
    page.click("#back")
    assert (page.inner_text("#counter"), skipped(page)) == ("Step 13 of 17", [])
    page.click("#last")
    page.keyboard.press("ArrowLeft")
    page.click("#next")
    assert "worth 3, and the best move is branch 1" in page.inner_text("#sentence")
    page.click("#node3")
    assert page.inner_text("#sentence") == "This leaf is worth 12."
    page.click("#first")
    assert (page.inner_text("main"), page.inner_text("header")) == start

    page.get_by_label("Minimax, without pruning").check()
    page.keyboard.press("End")
    assert (notes(page, 5), skipped(page)) == (["= 2", "", ""], [])


def test_the_range_and_the_levels_are_used(show):
    page = show(parse("chance(max(1, min(2, 3)), 4)"), leaf_range=(-10, 10), levels=1)
    page.keyboard.press("End")
    assert notes(page, 1) == ["= 2", "\u03b1=-10", "β=10"]
    assert page.locator("#tree g").count() == 3


def test_a_title_and_names_stay_text_in_backward_induction(show):
    name = "</title><b>$script"
    page = show(parse(TOLL.replace("The toll bridge", name).replace("Ann", name)))
    assert page.title() == page.inner_text("h1") == name
    assert name in page.inner_text("#sentence")
    assert name in page.inner_text("#legend")
    assert page.inner_text("#switch") == "Backward induction"
    page.keyboard.press("End")
    assert notes(page, 0) == ["= (1.25, 0.5, 0.5)"]


def test_labels_stay_text_and_nothing_overlaps(show):
    labels = [*AWKWARD, "a\u2028b", "W" * 100_000]
    page = show(Tree(Max(*(Min(Leaf(1 / 7, label=each), 0.1234567) for each in labels))))
    titles = page.locator("#tree title").all_text_contents()
    assert titles == [*AWKWARD, "a\\u2028b", "W" * 599 + "…"]
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    page.fill("#slider", "2")
    assert "</script>" in page.inner_text("#sentence")
    page.keyboard.press("End")
    overlaps = """nodes => nodes.map(node => node.getBoundingClientRect()).filter((a, i, all) =>
        all.slice(0, i).some(b =>
            a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).length"""
    assert page.locator("#tree g").evaluate_all(overlaps) == 0


@pytest.mark.parametrize("text", [str([[1, 2, 3]] * 100), "[1, " * 200 + "2" + "]" * 200], ids=len)
def test_the_current_node_of_a_large_tree_stays_in_view(show, text):
    page = show(parse(text))
    for step in "200", "390":
        page.fill("#slider", step)
        node, view = (page.locator(each).bounding_box() for each in (".current", "main"))
        assert view["x"] <= node["x"] <= view["x"] + view["width"] - node["width"]
        assert view["y"] <= node["y"] <= view["y"] + view["height"] - node["height"]
        assert node["height"] >= 24
        assert page.locator("#path li").first.is_visible()
