"""A wheel has to carry what an editable install finds in the checkout."""

import os
import shutil
import sys

from tests.support.commands import ROOT, files_in, run, shell


def test_a_wheel_made_from_the_sdist_builds_the_same_site(tmp_path, small_sources, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shell(sys.executable, "-m", "build", "--no-isolation", "--outdir=dist", ROOT)
    (wheel,) = tmp_path.glob("dist/*.whl")
    shutil.unpack_archive(wheel, "installed", "zip")

    def from_the_wheel(*arguments):
        return shell(sys.executable, *arguments, env=os.environ | {"PYTHONPATH": "installed"})

    assert "installed" in from_the_wheel(
        "-c", "import skuref.publish.site as p; print(p.TEMPLATES)"
    )
    from_the_wheel("-m", "skuref", "show", "m5.large")
    planned = from_the_wheel("-m", "skuref", "plan", ROOT / "docs/examples/cluster.yaml")
    assert "$0.2260 an hour" in planned
    from_the_wheel("-m", "skuref", "init", "project")
    from_the_wheel("-m", "skuref", "init", "--gate", "project")
    assert len(list(tmp_path.glob("project/.github/workflows/*.yml"))) == 4
    assert "name: Publish" in (tmp_path / "project/.github/workflows/publish.yml").read_text()

    sources = [f"--source={item}" for item in small_sources]
    from_the_wheel("-m", "skuref", "build", "--out=theirs", *sources)
    run("build", "--out=ours", *sources)
    assert files_in(tmp_path / "theirs") == files_in(tmp_path / "ours")
