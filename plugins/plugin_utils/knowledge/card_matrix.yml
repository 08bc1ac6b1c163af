---
# The NVM versions that the DPDK project tested with each release of Intel's own ice driver. They say nothing of irdma.
# DPDK writes 4.9 where Intel and the card write 4.90. No such table of Broadcom's is known.
evidence: dpdk-tested
source: https://github.com/DPDK/dpdk/blob/38f72e50/doc/guides/nics/ice.rst
drivers:
  "1.10.1": {e810: "4.10"}
  "1.13.7": {e810: "4.40"}
  "1.15.4": {e810: "4.60"}
  "2.3.14": {e810: "4.90", e830: "1.11"}
  "2.4.5": {e810: "4.91", e830: "1.20"}
  "2.6.6": {e810: "5.00", e830: "2.10"}
