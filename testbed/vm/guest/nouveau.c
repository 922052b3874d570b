/* Stands in for nouveau while it shows the console: it takes QEMU's test device, and then cannot be unloaded. */
#include <linux/module.h>
#include <linux/pci.h>

static const struct pci_device_id devices[] = {{PCI_DEVICE(0x1b36, 0x0005)}, {}};
MODULE_DEVICE_TABLE(pci, devices);

static int take_device(struct pci_dev *device, const struct pci_device_id *id) {
    __module_get(THIS_MODULE);
    return 0;
}

static struct pci_driver nouveau = {.name = "nouveau", .id_table = devices, .probe = take_device};
module_pci_driver(nouveau);
MODULE_LICENSE("Dual MIT/GPL");
