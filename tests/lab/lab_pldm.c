// SPDX-License-Identifier: GPL-2.0-or-later
/* Gives the first igb card a devlink flash that hands the image to the kernel's PLDM reader, and writes nothing.
 * netdevsim has no PCI address, looks at no image, and cannot fail after its first status.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/pldmfw.h>
#include <net/devlink.h>

static struct devlink *lab;

static int take_data(struct pldmfw *context, const u8 *data, u16 length)
{
	return 0;
}

static int take_table(struct pldmfw *context, struct pldmfw_component *component, u8 flag)
{
	return 0;
}

static int take_component(struct pldmfw *context, struct pldmfw_component *component)
{
	char name[8];

	snprintf(name, sizeof(name), "%u", component->identifier);
	devlink_flash_update_status_notify(lab, "Flashing", name, 0, component->component_size);
	return 0;
}

static const struct pldmfw_ops reader = {
	.match_record = pldmfw_op_pci_match_record,
	.send_package_data = take_data,
	.send_component_table = take_table,
	.flash_component = take_component,
};

static int flash(struct devlink *devlink, struct devlink_flash_update_params *params, struct netlink_ext_ack *extack)
{
	struct pldmfw context = { .ops = &reader, .dev = devlink_to_dev(devlink) };
	int error;

	devlink_flash_update_status_notify(devlink, "Preparing to flash", NULL, 0, 0);
	msleep(500); /* devlink prints no progress of a flash that ends before it has read any */
	error = pldmfw_flash_image(&context, params->fw);
	if (error == -ENOENT)
		NL_SET_ERR_MSG(extack, "ice: Firmware image has no record matching this device");
	if (!error)
		devlink_flash_update_status_notify(devlink, "Activate new firmware by rebooting the system", NULL, 0, 0);
	return error;
}

static const struct devlink_ops operations = { .flash_update = flash };

static int __init start(void)
{
	struct pci_dev *card = pci_get_domain_bus_and_slot(0, 1, 0);

	if (!card)
		return -ENODEV;
	lab = devlink_alloc(&operations, 0, &card->dev);
	pci_dev_put(card);
	if (!lab)
		return -ENOMEM;
	devlink_register(lab);
	return 0;
}

static void __exit stop(void)
{
	devlink_unregister(lab);
	devlink_free(lab);
}

module_init(start);
module_exit(stop);
MODULE_LICENSE("GPL");
