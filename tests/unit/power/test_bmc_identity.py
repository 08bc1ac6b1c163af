import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.power.identity import Identity, is_same

UUID, OTHER = "00112233-4455-6677-8899-aabbccddeeff", "00112233-4455-6677-8899-aabbccddee00"


@pytest.mark.parametrize(
    "sent",
    [UUID.upper(), "33221100554477668899aabbccddeeff", "ffeeddccbbaa99887766554433221100", f" {{{UUID}}} "],
    ids=["RFC 4122", "SMBIOS", "IPMI", "in braces"],
)
def test_a_uuid_matches_in_each_byte_order(sent):
    assert is_same(Identity(UUID), Identity(sent))
    assert is_same(Identity(OTHER), Identity(sent)) is False


@pytest.mark.parametrize(
    "uuid",
    [
        "0" * 32,
        "F" * 32,
        "03000200-0400-0500-0006-000700080009",
        "00020003000400050006000700080009",
        "Not Settable",
        "",
    ],
)
def test_a_placeholder_uuid_proves_nothing(uuid):
    assert is_same(Identity(uuid), Identity(uuid)) is None
    assert is_same(Identity(uuid, "7XK2Q13"), Identity(UUID, " 7xk2q13 "))


@pytest.mark.parametrize(
    "serial",
    [
        *("To be filled by O.E.M.", "Default string", "System Serial Number", "Not Specified", "N/A", "None"),
        *("0123456789", "1234567890", "123456789012", "01234567890123456789AB", "00000000", "........", "XXXXXX", " "),
    ],
)
def test_a_placeholder_serial_proves_nothing(serial):
    assert is_same(Identity(None, serial, serial), Identity(None, serial, serial)) is None


def test_another_node_of_the_same_chassis_is_told_apart():
    host = Identity(UUID, "CHASSIS7", "BOARD1")
    assert is_same(host, Identity(OTHER, "CHASSIS7")) is False
    assert is_same(host, Identity(None, "CHASSIS7", "BOARD2")) is False
    assert is_same(host, Identity(OTHER, "CHASSIS7", "BOARD1"))  # a BMC whose GUID is its own
