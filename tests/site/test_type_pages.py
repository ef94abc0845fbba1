"""The pages of types, families and labels, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import clipboard, follow, names, visit


def test_copying_a_name_and_a_label(page, site_url):
    visit(page, site_url + "aws/m5.large/")
    for button, text in [
        ("the name", "m5.large"),
        ("kubernetes.io/arch as", 'kubernetes.io/arch: "amd64"'),
    ]:
        page.get_by_role("button", name=f"Copy {button}").first.click()
        assert clipboard(page) == text


def test_slower_and_burstable_types_are_offered_only_on_request(page, site_url):
    visit(page, site_url + "aws/m5.xlarge/")
    expect(page.get_by_text("No cheaper type is known to be as large and as fast.")).to_be_visible()
    follow(page, page.get_by_role("link", name="slower and burstable ones too"))
    expect(names(page).first).to_have_text("t3.xlarge")
    assert "burstable" in names(page).first.evaluate("a => getComputedStyle(a, '::after').content")


def test_a_types_prices_in_every_region(page, site_url):
    visit(page, site_url + "aws/m5.large/")
    page.get_by_text("Compare the regions").click()
    rows = page.get_by_role("region", name="Price by region").locator("tbody tr")
    expect(rows).to_have_text(
        ["us-east-10.1prices.csv, undated", "eu-west-10.3prices.csv, undated"]
    )


def test_node_models_stand_side_by_side(page, site_url):
    visit(page, site_url + "aws/m5.xlarge/")
    rows = page.get_by_role("region", name="Node models").locator("tbody tr")
    expect(rows).to_contain_text(["Karpenter", "Auto Mode", "EKS managed"])
    expect(rows.first.locator("td")).to_have_text(["3920m", "14162Mi", "58", "86.4%"])


def test_a_family_draws_the_share_that_each_size_loses(page, site_url):
    visit(page, site_url + "aws/family/m5/")
    rows = page.locator(".sk-losses:visible tbody tr")
    expect(rows.filter(has_text="m5.large").locator("td")).to_have_text(["15.7%", "3.5%"])
    small, large = (
        rows.filter(has_text=name).locator("i").first.bounding_box()["width"]
        for name in ("m5.large", "m5.12xlarge")
    )
    assert small / large == pytest.approx(15.7 / 9.0, rel=0.01)


def test_no_number_is_broken_across_lines_on_a_phone(page, site_url):
    page.set_viewport_size({"width": 320, "height": 700})
    visit(page, site_url + "azure/Standard_ND96isr_H100_v5/")
    broken = page.evaluate(
        """[...document.querySelectorAll(".sk td, .sk td code, .sk dd")].filter((cell) => {
          if (cell.children.length || !/^≈?[0-9.]+[A-Za-z]{0,2}$/.test(cell.textContent)) return;
          const range = new Range();
          range.selectNodeContents(cell);
          return range.getClientRects().length > 1;
        }).map((cell) => cell.textContent)"""
    )
    assert broken == []


def test_each_count_of_a_label_leads_to_that_many_types(page, site_url):
    for key in ("karpenter.k8s.aws-instance-local-nvme", "karpenter.sh-capacity-type"):
        visit(page, site_url + "labels/")
        links = page.locator(f"[id='{key}'] a[href*='explore']").all()
        counted = [(link.evaluate("a => a.href"), link.inner_text()) for link in links]
        for url, text in (*counted[:2], counted[-1]):
            visit(page, url)
            number = re.sub(r" types?$", "", text).split()[-1]
            expect(page.locator("[data-count]")).to_have_text(re.compile(f"^{number} type"))
