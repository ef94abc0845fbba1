"""Expected figures are from the clouds' own pages on each type."""

import pytest

from scripts import fit_speed
from skuref import load_catalog
from skuref.base.core.hardware import describe


@pytest.mark.parametrize(
    ("name", "title", "text"),
    [
        ("m7g.large", "Processor", "AWS Graviton3"),
        ("m8id.large", "Processor", "Intel Xeon 6975P-C (assumed)"),
        ("g7.2xlarge", "Processor", "unknown"),
        ("m9g.large", "Speed", "unknown"),
        ("c7a.2xlarge", "Cores", "8 cores of 1 thread"),
        ("m5.xlarge", "Cores", "2 cores of 2 threads"),
        ("Harvest_E8s_v3", "Cores", "8 cores of 2 threads"),
        ("Standard_E8-2s_v5", "Cores", "1 core of 2 threads (assumed)"),
        ("t3.large", "Burstable", "yes: it can sustain 30% of each vCPU"),
        ("t9g.small", "Burstable", "yes, with an unknown baseline"),
        ("Standard_B2ats_v2", "Burstable", "yes: it can sustain 20% of each vCPU"),
        ("Standard_B4ms", "Burstable", "yes: it can sustain 22.5% of each vCPU"),
        ("i3en.6xlarge", "Local disk", "15,000 GB of SSD, in 2 disks"),
        ("Standard_D4ds_v5", "Local disk", "161 GB, in 1 disk (assumed)"),
        ("p4d.24xlarge", "GPU", "8 × NVIDIA A100, with 40 GB each"),
        ("g6.xlarge", "GPU", "1 × NVIDIA L4, with 24 GB (22,888 MiB usable)"),
        ("g6f.large", "GPU", "1/8 of one NVIDIA L4, with 3 GB"),
        ("Standard_NC6s_v3", "GPU", "1 × NVIDIA V100, with 16 GB"),
        ("Standard_NV6ads_A10_v5", "GPU", "1/6 of one NVIDIA A10, with 4 GB"),
        ("inf2.48xlarge", "Other accelerator", "12 × Inferentia2 (AWS Neuron), with 32 GB each"),
        ("ct5lp-hightpu-4t", "Other accelerator", "4 × TPU v5e, with 16 GB each"),
        ("m5.large", "Network", "750 Mbit/s, bursting to 10,000"),
        ("m7i.large", "Volume bandwidth", "650 Mbit/s, bursting to 10,000"),
        ("m7i.large", "Volumes", "at most 32"),
        ("m5.large", "Volumes", "at most 27, less one for each extra network interface"),
    ],
)
def test_hardware_in_words(name, title, text, bundled):
    assert dict(describe(bundled.find(name).hardware))[title] == text


def test_a_rounded_disk_makes_no_label(bundled):
    assert "karpenter.azure.com/sku-storage-ephemeralos-maxsize" in bundled.find("d4ds_v5").unknown


def test_speed_is_known_for_most_types_and_m5_large_is_the_unit(bundled):
    assert bundled.find("m5.large").hardware.speed == 1
    assert sum(bool(member.hardware.speed) for member in bundled.types) >= 0.8 * len(bundled.types)


def test_speed_holds_on_families_left_out_of_the_fit(reference, bundled):
    samples = fit_speed.samples(bundled, reference / "measured/cpu-scores.csv")
    errors = fit_speed.errors_when_left_out(samples)
    assert len(errors) > 1000
    assert errors[len(errors) // 2] < 0.05


def test_the_bundled_disks_and_threads_agree_with_azures_own(reference, bundled):
    recorded = load_catalog([reference / "azure/az-list-skus-northeurope-2026-06.json"])
    common = [member for member in recorded.types if member.name in bundled]
    assert len(common) > 150
    for member in common:
        theirs, ours = member.hardware, bundled.find(member.name).hardware
        assert ours.local_disk_gb == pytest.approx(theirs.local_disk_gb, abs=1, rel=0.002)
        assert ours.threads_per_core in (None, theirs.threads_per_core)
