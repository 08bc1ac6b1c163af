"""Every key that occurs in the facts, by the place where it occurs. A test holds this to the real facts."""

_NAMES = {
    "host": "adapter adapters excluded other_devices other_nics driver modules system kernel_log journal usage gaps",
    "adapter": "device functions device_id family virtual recovery passed_through firmware running stored psid "
    "original_psid part_number serial_number description security nvconfig default current next_boot pfs ports vfs",
    "pf": "address rdma_device netdevs switchdev node_guid numa_node pcie speed width max_speed max_width "
    "total_vfs num_vfs",
    "port": "function port netdev link_layer mac master bonded state physical_state rate",
    "vf": "pf index port_guid vlan spoofchk trust link_state holder held_by",
    "other device": "name software",
    "driver": "stack installed loaded_stack loaded storage_modules placeholder_modules packages",
    "system": "kernel architecture page_size os id like version cpu_vendor virtualized cmdline iommu mode in_bios "
    "lockdown boot_id stateless root",
    "kernel log": "boots truncated matches boot signature line times age",
    "usage": "cards roles guests schedulers mounts connection_known",
    "gap": "source kind detail",
}
FACT_NAMES = frozenset(name for names in _NAMES.values() for name in names.split())
