---
fabric_firmware:
  - {version: auto}
fabric_firmware_images:
  - /srv/firmware
