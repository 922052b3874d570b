"""Compute capabilities, GPU models and PCI ids.

Sources: NVIDIA's architecture matrix, Spack's CUDA build system and pci.ids. The toolkit steps are measured on NVRTC.
Rubin's row, Grace Hopper's ids and the name patterns are recalled.
"""

from __future__ import annotations

from typing import NamedTuple

from ..base.version import Version as V
from .drivers import CLOSED, OPEN


class Capability(NamedTuple):
    cc: V
    architecture: str
    first_branch: int
    last_branch: int | None
    first_toolkit: V
    last_toolkit: V | None
    flavors: tuple[str, ...]


class Model(NamedTuple):
    name: str
    cc: V
    devices: tuple[int, ...]


CAPABILITIES = (
    Capability(V("1.0"), "Tesla", 0, 340, V("1.0"), V("6.5"), CLOSED),
    Capability(V("2.0"), "Fermi", 0, 390, V("3.0"), V("8.0"), CLOSED),
    Capability(V("3.0"), "Kepler", 0, 470, V("5.0"), V("10.2"), CLOSED),
    Capability(V("3.5"), "Kepler", 0, 470, V("5.0"), V("11.8"), CLOSED),
    Capability(V("3.7"), "Kepler", 0, 470, V("6.5"), V("11.8"), CLOSED),
    Capability(V("5.0"), "Maxwell", 0, 580, V("6.0"), V("12.9"), CLOSED),
    Capability(V("5.2"), "Maxwell", 0, 580, V("6.5"), V("12.9"), CLOSED),
    Capability(V("6.0"), "Pascal", 0, 580, V("8.0"), V("12.9"), CLOSED),
    Capability(V("6.1"), "Pascal", 0, 580, V("8.0"), V("12.9"), CLOSED),
    Capability(V("7.0"), "Volta", 384, 580, V("9.0"), V("12.9"), CLOSED),
    Capability(V("7.5"), "Turing", 410, None, V("10.0"), None, OPEN + CLOSED),
    Capability(V("8.0"), "Ampere", 450, None, V("11.0"), None, OPEN + CLOSED),
    Capability(V("8.6"), "Ampere", 455, None, V("11.1"), None, OPEN + CLOSED),
    Capability(V("8.7"), "Ampere", 455, None, V("11.4"), None, OPEN + CLOSED),
    Capability(V("8.9"), "Ada", 520, None, V("11.8"), None, OPEN + CLOSED),
    Capability(V("9.0"), "Hopper", 520, None, V("11.8"), None, OPEN + CLOSED),
    Capability(V("10.0"), "Blackwell", 570, None, V("12.8"), None, OPEN),
    Capability(V("10.1"), "Blackwell", 570, None, V("12.8"), V("12.9"), OPEN),
    Capability(V("10.3"), "Blackwell", 575, None, V("12.9"), None, OPEN),
    Capability(V("10.7"), "Rubin", 615, None, V("13.4"), None, OPEN),
    Capability(V("11.0"), "Blackwell", 575, None, V("13.0"), None, OPEN),
    Capability(V("12.0"), "Blackwell", 570, None, V("12.8"), None, OPEN),
    Capability(V("12.1"), "Blackwell", 575, None, V("12.9"), None, OPEN),
)

MODELS = (
    Model("GRID K520", V("3.0"), (0x118A,)),
    Model("Tesla K80", V("3.7"), (0x102D,)),
    Model("Tesla M60", V("5.2"), (0x13F2,)),
    Model("Tesla P100 PCIe 16GB", V("6.0"), (0x15F8,)),
    Model("Tesla V100 SXM2 16GB", V("7.0"), (0x1DB1,)),
    Model("Tesla V100 SXM2 32GB", V("7.0"), (0x1DB5,)),
    Model("Tesla V100 PCIe 16GB", V("7.0"), (0x1DB4,)),
    Model("Tesla V100 PCIe 32GB", V("7.0"), (0x1DB6,)),
    Model("Tesla T4", V("7.5"), (0x1EB8,)),
    Model("T4G", V("7.5"), (0x1EB4,)),
    Model("A100 SXM4 40GB", V("8.0"), (0x20B0,)),
    Model("A100 SXM4 80GB", V("8.0"), (0x20B2,)),
    Model("A100 PCIe 40GB", V("8.0"), (0x20F1,)),
    Model("A100 PCIe 80GB", V("8.0"), (0x20B5,)),
    Model("A10", V("8.6"), (0x2236,)),
    Model("A10G", V("8.6"), (0x2237,)),
    Model("L4", V("8.9"), (0x27B8,)),
    Model("L40S", V("8.9"), (0x26B9,)),
    Model("H100 SXM 80GB", V("9.0"), (0x2330,)),
    Model("H100 PCIe", V("9.0"), (0x2331,)),
    Model("H200 SXM", V("9.0"), (0x2335,)),
    Model("B200", V("10.0"), (0x2901,)),
    Model("GB200", V("10.0"), (0x2941,)),
    Model("B300 SXM6 AC", V("10.3"), (0x3182,)),
    Model("RTX PRO 6000 Blackwell Server Edition", V("12.0"), (0x2BB5,)),
    Model("RTX PRO 4500 Blackwell Server Edition", V("12.0"), (0x2C3A,)),
    Model("GeForce GTX 1060 6GB", V("6.1"), (0x1C03, 0x1B83)),
    Model("GeForce GTX 1070", V("6.1"), (0x1B81,)),
    Model("GeForce GTX 1080", V("6.1"), (0x1B80,)),
    Model("GeForce GTX 1080 Ti", V("6.1"), (0x1B06,)),
    Model("GeForce RTX 2060", V("7.5"), (0x1F08, 0x1E89)),
    Model("GeForce RTX 2080", V("7.5"), (0x1E82, 0x1E87)),
    Model("GeForce RTX 2080 Ti", V("7.5"), (0x1E04, 0x1E07)),
    Model("GeForce RTX 3060", V("8.6"), (0x2503, 0x2504, 0x2487, 0x2544, 0x24C7)),
    Model("GeForce RTX 3080 10GB", V("8.6"), (0x2206, 0x2216)),
    Model("GeForce RTX 3090", V("8.6"), (0x2204,)),
    Model("GeForce RTX 4070", V("8.9"), (0x2786, 0x2709)),
    Model("GeForce RTX 4080", V("8.9"), (0x2704,)),
    Model("GeForce RTX 4090", V("8.9"), (0x2684,)),
    Model("GeForce RTX 5070", V("12.0"), (0x2F04,)),
    Model("GeForce RTX 5080", V("12.0"), (0x2C02,)),
    Model("GeForce RTX 5090", V("12.0"), (0x2B85,)),
    Model("RTX A4000", V("8.6"), (0x24B0,)),
    Model("RTX A6000", V("8.6"), (0x2230,)),
    Model("RTX 6000 Ada Generation", V("8.9"), (0x26B1,)),
    Model("RTX PRO 6000 Blackwell Workstation Edition", V("12.0"), (0x2BB1,)),
)

# Hopper, but for the open module only.
GRACE_HOPPER = (0x2342, 0x2348)

# Inclusive. Ids do not rise with the architecture, so a threshold would be wrong.
PCI_RANGES = (
    (0x06C0, 0x06DF, V("2.0")),
    (0x0DC0, 0x0DFF, V("2.1")),
    (0x0E20, 0x0E3F, V("2.1")),
    (0x0F00, 0x0F3F, V("2.1")),
    (0x0FC0, 0x0FFF, V("3.0")),
    (0x1000, 0x103F, V("3.5")),
    (0x1040, 0x107F, V("2.1")),
    (0x1080, 0x109F, V("2.0")),
    (0x1140, 0x117F, V("2.1")),
    (0x1180, 0x11FF, V("3.0")),
    (0x1200, 0x127F, V("2.1")),
    (0x1280, 0x12BF, V("3.5")),
    (0x1340, 0x13BF, V("5.0")),
    (0x13C0, 0x143F, V("5.2")),
    (0x15C0, 0x15FF, V("6.0")),
    (0x1600, 0x167F, V("5.2")),
    (0x1700, 0x173F, V("6.0")),
    (0x1740, 0x17BF, V("5.0")),
    (0x17C0, 0x17FF, V("5.2")),
    (0x1B00, 0x1D7F, V("6.1")),
    (0x1D80, 0x1DFF, V("7.0")),
    (0x1E00, 0x1FFF, V("7.5")),
    (0x2080, 0x20FF, V("8.0")),
    (0x2180, 0x21FF, V("7.5")),
    (0x2200, 0x227F, V("8.6")),
    (0x2300, 0x23FF, V("9.0")),
    (0x2400, 0x25FF, V("8.6")),
    (0x2680, 0x28FF, V("8.9")),
    (0x2900, 0x29FF, V("10.0")),
    (0x2B80, 0x2DFF, V("12.0")),
    (0x2E00, 0x2E7F, V("12.1")),
    (0x2F00, 0x2F7F, V("12.0")),
    (0x3000, 0x30FF, V("10.7")),
    (0x3180, 0x323F, V("10.3")),
)

# For a name that is not in MODELS; the first pattern that is found in the lower-case name counts.
NAME_PATTERNS = (
    (r"quadro rtx|titan rtx|rtx ?20[6-8]0|gtx ?16[3-6]0", V("7.5")),
    (r"\bada\b|rtx ?40[5-9]0|\bl(2|20|40)\b", V("8.9")),
    (r"rtx pro|rtx ?50[5-9]0", V("12.0")),
    (r"rtx ?30[5-9]0|rtx a\d{3,4}|\ba(2|16|40)\b", V("8.6")),
    (r"\ba(30|100|800)\b", V("8.0")),
    (r"\bg?h(20|100|200|800)\b", V("9.0")),
    (r"\bg?v100|titan v\b", V("7.0")),
    (r"\bg?p100\b", V("6.0")),
    (r"gtx? ?10[3-8]0|titan xp|tesla p(4|40)\b|quadro p\d", V("6.1")),
    (r"gtx ?9[5-8]0\b|tesla m(4|40)\b", V("5.2")),
    (r"gtx ?750|tesla m10\b", V("5.0")),
    (r"tesla k(20|40)", V("3.5")),
)
