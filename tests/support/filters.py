"""Conditions of every kind, from which tests draw filters."""

CONDITIONS = [
    *("cloud=aws", "cloud=azure", "arch=arm64", "arch!=arm64", "region=eu-north-1"),
    *("cpu>=8", "cpu<4", "cpu=2,16", "cpu>2.5", "memory<=64Gi", "memory>8192Mi", "memory<0"),
    *("allocatable-cpu>3920m", "allocatable-memory>=14", "real-memory<31", "overhead<12%"),
    *("pods>16", "disk=ssd", "disk=hdd", "disk!=none", "disk", "disk-size>1T"),
    *(
        "gpus",
        "!gpus",
        "gpus>=1",
        "gpus=8",
        "corrected",
        "!launchable",
        "name~metal",
        "name!=M5.large",
    ),
    *("family=m5,d3en", "category=c,m", "generation>5", "size!=large", "hypervisor=nitro"),
    *("cloud=gcp", "family=n2,c4a", "shape=highmem", "gpu-name=nvidia-l4"),
    *("local-nvme", "!local-nvme", "local-nvme>200", "local-nvme!=118", "local-ssd>0", "local-hdd"),
    *(
        "network-bandwidth>=10000",
        "capacity-type=spot",
        "capacity-type!=spot",
        "tenancy=dedicated",
        "zone-id=use1-az4,euw1-az1",
        "gpu-name=t4",
        "name=m5.large,Standard_D4s_v5",
        "current",
        "sku-cpu=16",
        "sku-family=D",
        "sku-version>3",
    ),
]
