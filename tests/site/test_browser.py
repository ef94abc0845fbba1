import csv
import random
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.browser import MARKUP, search, visit
from tests.support.commands import run
from tests.support.filters import CONDITIONS
from tests.support.servers import StaticSite

COPY = "Copy as NodePool requirements"


def names(page):
    return page.locator(".sk-results tbody th a")


def query(page):
    return parse_qs(urlsplit(page.url).query)


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def test_filtering_sorting_and_the_address(page, site_url):
    visit(page, site_url + "explore/")
    page.get_by_label("Cloud", exact=False).first.select_option("azure")
    page.get_by_placeholder("m7g").fill("S_V5")
    page.get_by_label("Filter by").select_option("cpu")
    page.locator("[name=value]").fill("8")
    page.get_by_role("button", name="Add filter").click()
    expect(names(page)).to_have_text(["Standard_D8s_v5", "Standard_D16s_v5"])
    for _ in range(2):
        page.get_by_role("button", name="vCPUs").click()
    assert query(page) == {"where": ["cloud=azure", "name~S_V5", "cpu>=8"], "sort": ["-cpu"]}

    page.reload()
    expect(names(page)).to_have_text(["Standard_D16s_v5", "Standard_D8s_v5"])
    page.get_by_role("radio", name="Karpenter").check()
    expect(names(page)).to_contain_text(["Standard_E8-2s_v5"])
    page.go_back()
    expect(names(page)).to_have_count(2)


def test_choosing_columns_and_downloading(page, site_url):
    visit(page, site_url + "explore/?where=name%3Dd3en.xlarge&columns=pods")
    page.get_by_text("Columns", exact=True).click()
    page.get_by_role("checkbox", name="Disk medium").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    rows = list(csv.reader(download.value.path().read_text().splitlines()))
    assert rows == [["name", "pods", "disk"], ["d3en.xlarge", "10", "hdd"]]


def test_a_filter_that_is_not_understood_cannot_be_copied(page, site_url):
    visit(page, site_url + "explore/?where=memroy>4")
    expect(page.get_by_role("alert")).to_have_text("There is no column memroy.")
    expect(page.get_by_role("button", name=COPY)).to_be_disabled()


def test_browser_and_terminal_agree(page, tmp_path, small_sources):
    run("build", "--out", tmp_path / "site", sources=small_sources)
    chance = random.Random(1)
    filters = [
        [condition, chance.choice(CONDITIONS[:8])][: 1 + index % 2]
        for index, condition in enumerate(CONDITIONS)
    ]
    with StaticSite(tmp_path / "site") as server:
        visit(page, f"{server.url}/explore/")
        for where in filters:
            state = [
                *(("where", item) for item in where),
                ("sort", chance.choice(["name", "-memory", "-local-nvme", "size", "disk"])),
                ("view", chance.choice(["corrected", "karpenter"])),
            ]
            page.evaluate(
                "to => { history.pushState(null, '', to); dispatchEvent(new Event('popstate')) }",
                f"?{urlencode(state)}",
            )
            listed, requirements = (
                run(
                    "list",
                    *(f"--{k}={v}" for k, v in state),
                    f"--format={form}",
                    sources=small_sources,
                ).stdout
                for form in ("names", "requirements")
            )
            page.locator("[data-more]").dispatch_event("click")
            assert names(page).all_text_contents() == listed.split(), state
            if requirements:
                page.locator("[data-requirements]").dispatch_event("click")
                assert page.locator("[data-copied] code").text_content() == requirements, state


def test_copying(page, site_url):
    visit(page, site_url + "explore/?where=family%3Dm5")
    page.get_by_role("button", name=COPY).click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert clipboard(page).endswith("instance-family\n    operator: In\n    values: [m5]\n")
    visit(page, site_url + "aws/m5.large/")
    for button, text in [
        ("the name", "m5.large"),
        ("kubernetes.io/arch as", 'kubernetes.io/arch: "amd64"'),
    ]:
        page.get_by_role("button", name=f"Copy {button}").click()
        assert clipboard(page) == text


def test_comparing(page, site_url):
    visit(page, site_url + "explore/?where=family%3Dm5")
    page.get_by_label("Compare m5.xlarge").check()
    page.get_by_role("link", name="Compare 1").click()
    page.get_by_label("Add a type").fill("d4s_v5")
    page.keyboard.press("Enter")
    assert query(page) == {"type": ["m5.xlarge", "Standard_D4s_v5"]}
    expect(page.locator("tr.sk-differs", has_text="Pods").locator("td")).to_have_text(["58", "250"])
    page.get_by_label("Only differences").check()
    page.reload()
    expect(page.locator("thead a")).to_have_count(2)
    expect(page.locator("th[title=cpu]")).to_have_count(0)


def test_at_most_six_types_are_compared(page, site_url):
    sizes = ("nano", "micro", "small", "medium", "large", "xlarge", "2xlarge")
    visit(page, f"{site_url}compare/?{urlencode([('type', f't3.{item}') for item in sizes])}")
    expect(page.locator("thead a")).to_have_count(6)
    expect(page.get_by_role("alert")).to_contain_text("first 6")


@pytest.mark.parametrize(
    ("typed", "path"),
    [
        ("D4S_V5", "azure/Standard_D4s_v5/"),
        ("d3en", "aws/family/d3en/"),
        ("m5.lrage", "aws/m5.large/"),
        ("instance-local-nvme", "labels/#karpenter.k8s.aws-instance-local-nvme"),
        ("twelve", "corrections/#azure-gpu-count"),
        ("prefix delegation", "guide/aws/#pods"),
    ],
)
def test_search_from_the_keyboard(page, site_url, typed, path):
    visit(page, site_url + "aws/")
    search(page, typed)
    page.keyboard.press("Enter")
    expect(page).to_have_url(site_url + path)


def test_a_missing_page_suggests_near_names(page, site_url):
    page.goto(site_url + "azure/d4s_v5/")
    expect(page.locator("main li a").first).to_have_attribute(
        "href", site_url + "azure/Standard_D4s_v5/"
    )
    assert "404" in page.problems.pop()


def test_markup_stays_text(page, site_url):
    visit(
        page,
        site_url + "explore/?" + urlencode({"where": "name~<img", "columns": "example.com/note"}),
    )
    expect(page.locator("tbody td")).to_have_text([MARKUP])
    expect(search(page, "<img").first).to_contain_text(MARKUP)
    page.keyboard.press("Escape")
    names(page).click()
    expect(page.locator("h1")).to_have_text(f"t3.{MARKUP}")
    page.get_by_role("link", name="Compare side by side").click()
    expect(page.locator("thead a").first).to_have_text(f"t3.{MARKUP}")
    expect(page.locator("img")).to_have_count(0)


@pytest.mark.parametrize(
    "config",
    [
        {"theme": {"name": "material", "font": False}},
        {"theme": {"name": "mkdocs", "highlightjs": False}},
        {"use_directory_urls": False},
    ],
    ids=str,
)
def test_under_a_path_in_any_theme(page, project, config):
    out = project({"path": "ref/types"}, **config)
    run("build")
    ending = "/" if config.get("use_directory_urls", True) else ".html"
    with StaticSite(out) as server:
        visit(page, f"{server.url}/ref/types/explore{ending}")
        page.get_by_role("link", name="m5.large", exact=True).click()
        expect(page.get_by_text("= 6903Mi")).to_be_visible()
        page.wait_for_selector(".sk-tools")
        search(page, "d3en.x", key="Control+k").first.click()
        expect(page).to_have_url(f"{server.url}/ref/types/aws/d3en.xlarge{ending}")
        page.wait_for_load_state("networkidle")
