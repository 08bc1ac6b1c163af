"""A QEMU guest with a real kernel, boot loader, IOMMU and SR-IOV. See README.md."""
