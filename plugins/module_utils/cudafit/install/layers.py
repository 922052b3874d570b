"""Every layer. They stand on each other in this order, and are removed in the opposite one."""

from __future__ import annotations

from .cudnn.layer import Cudnn
from .driver.layer import Driver
from .elixir.layer import Elixir
from .extras.container_toolkit import ContainerToolkit
from .extras.libraries import Libraries
from .layer import Layer
from .livebook.layer import Livebook
from .packaged import PackagedLayer
from .project_environment.layer import ProjectEnvironment
from .proof_environment.layer import ProofEnvironment
from .samples.layer import Samples
from .toolkit.layer import Toolkit

LAYERS: dict[str, Layer] = {
    layer.name: layer
    for layer in (
        Driver(),
        Toolkit(),
        Libraries(),
        Cudnn(),
        ContainerToolkit(),
        Samples(),
        Elixir(),
        Livebook(),
        ProjectEnvironment(),
        ProofEnvironment(),
    )
}
STACK_LAYERS = [layer for layer in LAYERS.values() if isinstance(layer, PackagedLayer)]
PACKAGED = [layer.name for layer in STACK_LAYERS]
REMOVABLE = [name for name, layer in reversed(LAYERS.items()) if layer.removable]
