"""The chips, firmware settings and distributions that the simulator knows. Versions and PSIDs are only defaults."""

from .record import Record

MELLANOX = 0x15B3


class Chip(Record):
    POSITIONAL = ("title", "device", "vf_device", "recovery", "layout", "firmware", "rate", "pcie")
    title = ""  # as mstconfig spells it
    device = 0
    vf_device = 0
    recovery = 0
    layout = ""
    firmware = ""
    rate = 100
    pcie = 8.0
    vendor = MELLANOX
    driver = "mlx5_core"
    vf_driver = "mlx5_core"
    rdma = "mlx5_"  # the prefix of its RDMA devices, or None
    one_function = False  # all ports are on one PCI function

    @property
    def hardware_id(self):
        """In recovery a chip shows this on the bus, except that ConnectX-3 adds one."""
        return self.recovery - (self.layout == "FS2")


_MLX4 = {"driver": "mlx4_core", "vf_driver": "mlx4_core", "rdma": "mlx4_", "one_function": True}
_INTEL = {"vendor": 0x8086, "vf_driver": "iavf"}
_BROADCOM = {"vendor": 0x14E4, "driver": "bnxt_en", "vf_driver": "bnxt_en", "rdma": "bnxt_re"}
_CHIPS = {
    "connectx3": (("ConnectX3", 0x1003, 0x1004, 0x1F6, "FS2", "2.42.5000", 40), _MLX4),
    "connectx3pro": (("ConnectX3Pro", 0x1007, 0x1004, 0x1F8, "FS2", "2.42.5000", 40), _MLX4),
    "connectib": (("ConnectIB", 0x1011, 0x1012, 0x1FF, "FS3", "10.16.1200", 56), {"one_function": True}),
    "connectx4": (("ConnectX4", 0x1013, 0x1014, 0x209, "FS3", "12.28.2302"), {}),
    "connectx4lx": (("ConnectX4LX", 0x1015, 0x1016, 0x20B, "FS3", "14.32.1908", 25), {}),
    "connectx5": (("ConnectX5", 0x1017, 0x1018, 0x20D, "FS4", "16.35.8002"), {}),
    "connectx5ex": (("ConnectX5", 0x1019, 0x101A, 0x20D, "FS4", "16.35.8002", 100, 16.0), {}),
    "connectx6": (("ConnectX6", 0x101B, 0x101C, 0x20F, "FS4", "20.43.8002", 200, 16.0), {}),
    "connectx6dx": (("ConnectX6DX", 0x101D, 0x101E, 0x212, "FS4", "22.47.2682", 100, 16.0), {}),
    "connectx6lx": (("ConnectX6LX", 0x101F, 0x101E, 0x216, "FS4", "26.47.2682", 25, 16.0), {}),
    "connectx7": (("ConnectX7", 0x1021, 0x101E, 0x218, "FS4", "28.47.2682", 400, 32.0), {}),
    "connectx8": (("ConnectX8", 0x1023, 0x101E, 0x21E, "FS5", "40.47.2682", 800, 64.0), {}),
    "connectx9": (("ConnectX9", 0x1025, 0x101E, 0x224, "FS5", "82.47.2682", 800, 64.0), {}),
    "bluefield": (("BlueField", 0xA2D2, 0xA2D3, 0x211, "FS4", "18.33.1048", 100, 16.0), {}),
    "bluefield2": (("BlueField2", 0xA2D6, 0x101E, 0x214, "FS4", "24.47.2682", 100, 16.0), {}),
    "bluefield3": (("BlueField3", 0xA2DC, 0x101E, 0x21C, "FS4", "32.47.2682", 200, 32.0), {}),
    "intel-igb": (
        ("82576", 0x10C9, 0x10CA, 0, "", "1.2.1", 1, 2.5),
        {"vendor": 0x8086, "driver": "igb", "vf_driver": "igbvf", "rdma": None},
    ),
    "intel-e810": (("E810", 0x1592, 0x1889, 0, "", "3.10", 100, 16.0), {**_INTEL, "driver": "ice", "rdma": "irdma"}),
    "broadcom": (("BCM57508", 0x1750, 0x1806, 0, "", "218.1.220.0", 100, 16.0), _BROADCOM),
}
FAMILIES = tuple(_CHIPS)
_made = {}


def chip(family):
    if family not in _made:
        if family not in _CHIPS:
            raise ValueError(f"The simulator has no family {family!r}; it has {', '.join(FAMILIES)}")
        values, fields = _CHIPS[family]
        _made[family] = Chip(*values, **fields)
    return _made[family]


BOOLEAN = {0: "False", 1: "True"}
_LINK_TYPES = {1: "IB", 2: "ETH"}
# name: (default, the names of its values or its maximum). NAME[n] are the elements of an array.
SETTINGS = {
    "MEMIC_SIZE_LIMIT": (1, {0: "DISABLED", 1: "_256KB", 2: "_512KB", 3: "_1024KB"}),
    **{f"HOST_CHAINING_DESCRIPTORS[{index}]": (0, 255) for index in range(8)},
    "NUM_OF_VFS": (8, 127),
    "SRIOV_EN": (1, BOOLEAN),
    "PF_LOG_BAR_SIZE": (5, 63),
    "NUM_PF_MSIX": (63, 1023),
    "NUM_VF_MSIX": (11, 1023),
    "CQE_COMPRESSION": (0, {0: "BALANCED", 1: "AGGRESSIVE"}),
    "PCI_WR_ORDERING": (0, {0: "per_mkey", 1: "force_relax"}),
    "ATS_ENABLED": (0, BOOLEAN),
    "ADVANCED_PCI_SETTINGS": (0, BOOLEAN),
    "MAX_ACC_OUT_READ": (0, 255),
    "ROCE_NEXT_PROTOCOL": (254, 255),
    "KEEP_ETH_LINK_UP_P1": (1, BOOLEAN),
    "LINK_TYPE_P1": (1, _LINK_TYPES),
    "LINK_TYPE_P2": (1, _LINK_TYPES),
    "INTERNAL_CPU_MODEL": (1, {0: "SEPARATED_HOST", 1: "EMBEDDED_CPU"}),
    "INTERNAL_CPU_OFFLOAD_ENGINE": (0, {0: "ENABLED", 1: "DISABLED"}),
}
HEXADECIMAL_SETTINGS = ("MODULE_SPLIT",)  # of the type BINARY in the tool's database
CONNECTX3_SETTINGS = ("SRIOV_EN", "NUM_OF_VFS", "LINK_TYPE_P1", "LINK_TYPE_P2")

# rate in Gb/s: lanes and name, as sysfs spells them
RATES = {
    1: "1X SDR",
    10: "1X QDR",
    25: "1X EDR",
    40: "4X QDR",
    50: "2X EDR",
    56: "4X FDR",
    100: "4X EDR",
    200: "4X HDR",
    400: "4X NDR",
    800: "4X XDR",
}

# The NAME and ID_LIKE of os-release, by ID
DISTRIBUTIONS = {
    "debian": ("Debian GNU/Linux", ""),
    "ubuntu": ("Ubuntu", "debian"),
    "rhel": ("Red Hat Enterprise Linux", "fedora"),
    "rocky": ("Rocky Linux", "rhel centos fedora"),
    "centos": ("CentOS Linux", "rhel fedora"),
    "ol": ("Oracle Linux Server", "fedora"),
    "sles": ("SLES", "suse"),
}
