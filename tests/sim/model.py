"""What a simulated host is. The same records describe a host to make and tell the truth about a running one.

A field left at None is filled in when the host joins a fleet.
"""

# Records copy their defaults, so lists and dicts are safe as class attributes.
# ruff: noqa: RUF012

from . import catalog
from .record import Record


class Vf(Record):
    mac = None  # as assigned through the PF
    node_guid = None  # InfiniBand, xx:xx:xx:xx:xx:xx:xx:xx
    port_guid = None
    state = None  # auto, enable or disable
    trust = False
    spoofchk = False
    vlan = 0
    qos = 0
    holder = None  # guest (binds vfio-pci), container (takes the netdev away) or process (opens uverbs)
    driver = "auto"  # or None, or vfio-pci
    driver_override = None
    probed_guid = None  # what its driver read when it was bound, as a number
    probed_mac = None
    rdma = None


class Module(Record):
    """A transceiver. Each limit is a pair of low and high. A `copper` cable has no sensors."""

    copper = False
    vendor = "SIMULATED"
    part_number = "SIM-OPTIC"
    firmware = "40.242.17"
    celsius = 45
    celsius_limits = [-10, 80]
    rx_dbm = [1, 1, 1, 1]
    tx_dbm = [2, 2, 2, 2]
    dbm_limits = [-9, 6]


class Signal(Record):
    """What the firmware knows of a port's link. An error rate is a pair: [5, 10] is 5E-10."""

    minutes = 3000
    raw_ber = [5, 10]
    effective_ber = [15, 255]
    symbol_ber = [15, 255]
    opcode = None  # by default 0 if the port is up, and else 1024, for no cable
    recommendation = None
    module = None  # by default a copper cable if the port is up


class Port(Record):
    mtu = 1500
    gids = []  # those after the first: "10.0.0.1" is an IPv4 address's RoCE v1 and v2, None an unused pair
    signal = None
    up = True
    rate = None  # Gb/s
    state = None  # overrides `up` in sysfs, as in "2: INIT"
    enabled = True  # ip link set ... up
    netdev = None
    link_layer = None
    mac = None
    guid = None
    pfc = []  # priorities. Like the next three, it is lost when the driver restarts
    dscp = {}  # DSCP: priority
    tos = 0  # of RDMA CM
    pause = ["rx", "tx"]
    dcbx = "host"  # or firmware
    counters = {}  # by their names in counters/ or hw_counters/, and carrier_down_count. A boot clears them
    counters_after_activation = {}  # added by the next reset or boot
    down_after_activation = False  # the next reset or boot leaves it down


class Pf(Record):
    address = None
    ports = None
    driver = "auto"  # or None, or vfio-pci
    driver_override = None
    rdma = None  # the name of its RDMA device
    vfs = []  # a count, or Vf records
    eswitch = "legacy"
    autoprobe = True
    holder = None  # guest, container or process, as for a Vf
    guid = None
    answers = True  # else the firmware refuses the vendor's tools and devlink on this function alone
    reporters = {}  # health reporters that have had errors: {"fw_fatal": ("error", 1)}
    reload_failed = False  # until its driver restarts
    kept_vfs = []  # InfiniBand identities that the driver remembers over a change of count


class Card(Record):
    POSITIONAL = ("family", "firmware")
    family = "connectx6dx"
    firmware = None  # running
    stored = None  # on flash
    psid = None
    original_psid = None
    address = None  # of function 0
    ports = 2  # a count, or Port records; afterwards see Card.all_ports
    link_layer = None  # ethernet or infiniband
    rate = None
    vfs = []  # those of the first PF: a count, or Vf records; afterwards see Card.pfs[0].vfs
    pfs = None
    driver = "auto"  # of every PF
    socket_direct = None  # the address of its second slot
    virtual = False  # a VF, as a guest sees it
    node_guid = None  # of a virtual card: 0, or xx:xx:xx:xx:xx:xx:xx:xx
    recovery = False
    device_id = None
    identity = None  # a number that GUIDs, MACs and serial follow from; give two cards the same to clone one
    serial = None
    part_number = None
    vpd = True
    security = ""  # as in "secure-fw"
    encrypted = False  # takes only encrypted images
    fw_ctrl = None  # whether the firmware controls burns: all but ConnectX-3 and Connect-IB
    numa_node = 0
    pcie_speed = None  # GT/s, as trained
    pcie_width = 16
    gpu = False  # it shares a PCIe switch with a GPU. The real mstfwreset cannot reset such a card
    acs = False  # that switch redirects
    celsius = None  # gives it a hwmon device, as kernels after 6.1 do
    nvconfig = {}  # current values; booleans and enumerations as numbers
    next_nvconfig = {}
    read_only_settings = []  # like the next two, it affects the whole group of each name
    unreadable_settings = []
    unwritable_settings = []  # shown as writable, and then refused
    power_cycle_settings = ["INTERNAL_CPU_MODEL", "INTERNAL_CPU_OFFLOAD_ENGINE"]
    vpi = None  # has LINK_TYPE settings; by default, InfiniBand cards do
    reset_levels = [3, 4]
    reset_syncs = None  # who may own a reset: the tool (0), the driver (1), the firmware (2)
    reset_handshake_stuck = False  # left by a reset that was cut short
    multi_host = False
    bluefield_mode = "dpu"  # or nic
    arm = "running"  # or off: the system of a BlueField in DPU mode
    arm_shutdown = True  # whether the firmware lets the host shut that system down
    arm_power_cuts = 0  # how often that system lost its power while it ran
    restricted = False  # a BlueField whose Arm side has restricted this host
    reactivation = True  # whether the firmware supports `ir`
    firmware_needs_power_cycle = False  # without fw_ctrl, the burn warns of it
    separate_rom = False  # an old ConnectX-3, whose burn first asks which expansion ROM to keep
    failsafe = True  # else even a plain burn asks whether to go on without
    refused_registers = {}  # "mcqi" or "mfrl set": a status of card/register.py
    update_error = 0  # with which the firmware answers any image: see tools/flash.py
    flash_mib = 16  # an image can fill half of it
    burn_seconds = 0
    burning = None  # the start of the burn that is writing

    # Broadcom and Intel. `firmware` and `stored` are the package's version, or the NVM's.
    board_id = None
    activation = "reload"  # the lightest that loads a stored image: reload, reboot or power-cycle
    oldest_firmware = None  # the card refuses an image below this version
    bundle_id = None  # Intel's EETRACK, if it is not the usual one of the version
    stored_bundle_id = None
    tells_stored = True  # older drivers do not

    @property
    def chip(self):
        return catalog.chip(self.family)

    @property
    def description(self):
        return f"{self.chip.title} adapter card{' with Multi-Host' * self.multi_host}"

    @property
    def all_ports(self):
        return [port for pf in self.pfs for port in pf.ports]

    @property
    def base_mac(self):
        return 0xB8CEF6000000 + self.identity * 16

    @property
    def base_guid(self):
        return 0xB8CEF60300000000 + self.identity * 16

    @property
    def total_vfs(self):
        return self.nvconfig.get("NUM_OF_VFS", 0) if self.nvconfig.get("SRIOV_EN") else 0

    @property
    def awaits_power_cycle(self):
        return any(self.nvconfig.get(name) != self.next_nvconfig.get(name) for name in self.power_cycle_settings)

    @property
    def is_dpu(self):
        return self.family.startswith("bluefield") and not self.nvconfig["INTERNAL_CPU_OFFLOAD_ENGINE"]


class PciDevice(Record):
    """Anything else on the bus. The defaults are a Mellanox PCIe bridge."""

    POSITIONAL = ("address", "vendor", "device", "pci_class", "driver")
    address = None
    vendor = catalog.MELLANOX
    device = 0x1979
    pci_class = 0x060400
    driver = "pcieport"


class Link(Record):
    POSITIONAL = ("name", "lower")
    name = None
    lower = []


class Bond(Link):
    """Both ports of one mlx5 Ethernet card in a bond share one RDMA device, mlx5_bond_N."""


class Bridge(Link):
    pass


class Vlan(Link):
    """Vlan("bond0.100", ["bond0"])"""


class Driver(Record):
    POSITIONAL = ("stack", "version")
    stack = "inbox"  # as installed: inbox, mlnx_ofed, mlnx_en or doca
    version = None  # as ofed_info spells it
    loaded = None  # "inbox" or a module version, until the next boot; None is the installed one


class Process(Record):
    POSITIONAL = ("name", "files")
    name = None
    files = []  # what it has open
    arguments = []
    memlock = "unlimited"  # or bytes
    survives_reboot = True  # a service, which is started again


class Fault(Record):
    """Makes calls of a tool go wrong. The README lists the kinds."""

    POSITIONAL = ("tool", "kind")
    tool = None
    kind = "fail"
    match = ""  # only calls whose command line has all of these words in it
    after = 0  # let this many matching calls pass first
    times = None  # then affect this many; None is all
    seconds = 0
    message = None
    status = None


class Burn(Record):
    tool = None
    card = None  # its address
    arguments = []
    flags = []  # for devlink, the overwrite mask
    image_psid = None
    image_version = None
    card_psid = None
    before = None  # the stored version
    outcome = "interrupted"  # or burnt, refused, failed, skipped; "interrupted" also while it runs
    started = None
    ended = None


class Reset(Record):
    tool = None
    card = None
    level = None
    sync = None
    worked = True
    restarted = True  # whether the firmware's uptime began anew, which is all that mstfwreset checks
    time = None


class Host(Record):
    POSITIONAL = ("name", "cards")
    name = None
    cards = []
    driver = Driver()
    os = "ubuntu 24.04"  # ID and VERSION_ID
    kernel = "6.8.0-51-generic"
    cpu = "intel"  # intel, amd or arm
    cmdline = None
    iommu_in_bios = True
    iommu_on_by_default = False  # CONFIG_INTEL_IOMMU_DEFAULT_ON
    sriov_in_bios = True
    lockdown = "none"  # or integrity, confidentiality
    guest = False
    stateless = False
    machine_id = None
    uuid = None  # in DMI, as is the next
    serial = None
    modules = []  # loaded besides the adapters' own
    processes = []  # names, or Process records
    mounts = []  # lines of /proc/mounts
    files = {}  # path: text, or (text, mode). Under /sys and /proc they are the kernel's; None hides one
    pci = []
    aer = {}  # PCI address: {"correctable": 3, "nonfatal": 0, "fatal": 0}. A boot clears them
    arp_ignore = 0
    soft_roce = {}  # RDMA name: netdev
    links = []
    addresses = {}  # netdev: address/prefix
    ssh_via = "eno1"  # the netdev that the route to the controller uses
    log = []  # kernel messages: text, or (seconds since boot, text)
    previous_log = None
    uptime = 86400  # when it joins the fleet
    user = "root"  # who logs in
    sudo = True
    python = None  # the path of a real interpreter
    mft = False  # flint, mlxconfig and mlxfwreset, in place of mstflint's names
    mstflint = None  # the real tools of debian12 or debian13, or stand-in: see releases.py
    tool_version = None  # of mstflint or MFT. To give one is to ask for stand-ins
    iproute2 = "6.1.0"  # before 4.14 no JSON; before 5.3 `mac`; before 5.5 no GUIDs; before 5.1 no devlink info
    ethtool = False  # whether it has one, which knows -a and -A
    without = []  # tools that are not installed
    faults = []
    programs = {}  # name in /usr/bin: the path of a real program, or a script's text
    binds = []  # real paths to show read-only at the same place
    environment = {}
    bootloader = None  # plain data for bootloaders.py
    package_manager = None  # apt or dnf, the real ones: see packaging.py
    reachable = True
    reboot_seconds = 0.5
    comes_back = True  # from a reboot

    # Kept by the simulator.
    number = None
    boots = 0  # since it joined the fleet
    boot_id = None
    booted_at = None
    previous_booted_at = None
    peer_memory = True  # whether a host with a GPU has loaded nvidia_peermem
    down_until = None
    power_was_cut = False
    active_units = []
    cm_folders = []  # in configfs
    config_bytes = {}  # PCI address: {offset: byte}, as written since the boot
    burns = []
    resets = []
    disruptions = []  # holders that lost their device, as in "guest on 0000:3b:00.2"
    journal = []  # what units and udev ran: unit, command, status, output

    @property
    def architecture(self):
        return "aarch64" if self.cpu == "arm" else "x86_64"

    @property
    def is_locked_down(self):
        """Whether the kernel keeps the vendor's tools from the cards."""
        return self.lockdown != "none" and "mstflint_access" not in self.modules

    @property
    def iommu(self):
        """The mode in effect: disabled, translated or passthrough."""
        enabled = self.iommu_on_by_default or self.cpu != "intel"
        passthrough = False
        for argument in self.cmdline.split(" -- ")[0].split():
            key, _equals, value = argument.partition("=")
            for option in value.split(","):
                if key == f"{self.cpu}_iommu" and option in (("on", "off") if self.cpu == "intel" else ("off",)):
                    enabled = option == "on"
                elif key == "iommu" and self.cpu != "arm" and option == "off":
                    return "disabled"
                elif key == "iommu" and self.cpu != "arm" and option in ("pt", "nopt"):
                    passthrough = option == "pt"
                elif key == "iommu.passthrough":
                    passthrough = option in ("1", "y", "Y", "on")
        if not enabled or not self.iommu_in_bios or self.guest:
            return "disabled"
        return "passthrough" if passthrough else "translated"

    def card(self, address):
        """Return the card that has a PF at this address, or None."""
        return next((card for card in self.cards for pf in card.pfs if pf.address == address), None)
