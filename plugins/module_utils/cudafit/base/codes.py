"""Every finding code, with its meaning. docs/findings.md is made from this table.

Nothing that runs on a host imports this file, so it adds nothing to a module's payload.
"""

from __future__ import annotations

from typing import NamedTuple

from .findings import Severity


class Code(NamedTuple):
    name: str
    meaning: str
    severity: Severity = Severity.ERROR  # the usual one; `meaning` gives any exception


class Section(NamedTuple):
    title: str
    introduction: str
    codes: tuple[Code, ...]


_MACHINE = Section(
    "The machine",
    "The doctor, the planner and the proof share the codes of this section and the next three.",
    (
        Code(
            "no-gpu",
            "The host has no NVIDIA GPU, the driver sees none, or `cudafit_ignore_gpus` or `CUDA_VISIBLE_DEVICES` "
            "leaves them all out. site.yml "
            "also ends with it when the kernel accepts the driver's module, and the module finds no GPU.",
        ),
        Code(
            "wsl1",
            "The Linux distribution runs under WSL1, the first Windows Subsystem for Linux. Only WSL2 can reach the "
            "GPU.",
        ),
        Code(
            "kernel-unsupported",
            "The Linux kernel is too old for the driver, or for GPU access in WSL2. A plan also ends with it when "
            "every release of the pinned branch is known not to compile on this kernel. It is a warning for an "
            "installed or exactly pinned release that may not.",
        ),
        Code("glibc-too-old", "The toolkit, cuDNN or a workload needs a newer C library (glibc) than this system has."),
        Code(
            "newer-than-catalog",
            "A GPU, driver, toolkit, cuDNN or framework is missing from the catalog, which is cudafit's built-in "
            "table of releases. cudafit applies the rules for the newest one that it knows, where it can.",
            Severity.NOTE,
        ),
        Code(
            "files-damaged",
            "A file of an installed layer is missing or has changed, or a link leads elsewhere than it did. site.yml "
            "lays it down again, and ends with this code only if it cannot.",
        ),
        Code(
            "files-closed",
            "The proof failed, and its user may not read a file of the stack or enter a folder above it.",
        ),
        Code(
            "apt-source",
            "apt has only NVIDIA's retired signing key, or lists NVIDIA's repository twice with different keys, or for "
            "an earlier Debian. Each makes `apt-get update` fail.",
            Severity.WARNING,
        ),
    ),
)

_DRIVER = Section(
    "The driver",
    "A driver has two halves: a kernel module, and libraries such as `libcuda`. A branch is the first number of its "
    "version, such as 535. The loader is the part of Linux that finds shared libraries when a program starts.",
    (
        Code(
            "driver-missing",
            "No NVIDIA driver is installed, or programs cannot find its `libcuda`. In WSL2 the driver must come from "
            "Windows, in a container from the outer host, and for a fractional GPU on EC2 it must be AWS's GRID "
            "driver.",
        ),
        Code(
            "driver-too-old",
            "The driver is older than the GPU, the toolkit or a workload needs. A program built with too new a CUDA "
            "stops with error 35, and one whose only code for the GPU is too new a PTX with error 222.",
        ),
        Code(
            "driver-dropped-gpu",
            "The driver is too new for this GPU. The message names the last branch that drives it.",
        ),
        Code(
            "container-links",
            "Docker uses systemd's control groups, and `/dev/char` has no links to NVIDIA's devices. Running "
            "containers can then lose their GPUs whenever systemd reloads.",
            Severity.WARNING,
        ),
        Code("driver-error", "The driver hangs, crashes or refuses to start CUDA, and no other finding explains why."),
        Code(
            "module-flavor",
            "The kernel module comes in two flavors, open and proprietary, and this one does not drive the GPU or "
            "does not exist in the chosen driver. GPUs before Turing need the proprietary one, while Grace Hopper and "
            "GPUs from Blackwell on need the open one.",
        ),
        Code(
            "module-not-built",
            "The driver has no module for the running kernel, or building one failed. It is a warning when the GPU "
            "works now and would stop working at the next boot.",
        ),
        Code(
            "kernel-compiler",
            "The default gcc is older than the one that built the kernel, so it cannot build the driver's module.",
        ),
        Code("nouveau", "Linux's own driver for NVIDIA cards, nouveau, holds a GPU and keeps NVIDIA's module out."),
        Code(
            "secure-boot",
            "Secure Boot is on and does not trust the module's signature, or the signing key that you gave cannot be "
            "used.",
        ),
        Code(
            "module-not-loaded",
            "The kernel module is built but not loaded. The message gives the cause, if the kernel's log tells it.",
        ),
        Code(
            "module-mismatch",
            "The loaded kernel module and the driver's libraries have different versions, as they do between an "
            "upgrade and the next reboot. Programs stop with error 803.",
        ),
        Code(
            "fabric-manager",
            "The GPUs are joined by NVSwitches, which need NVIDIA's Fabric Manager service. It is absent, stopped or "
            "of another version than the driver, so programs stop with error 802.",
        ),
        Code(
            "grid-driver",
            "A fractional GPU, such as a G6f's, has AWS's GRID driver but no licence, so it slows down within a day. "
            "It is a warning when the driver is newer than those that AWS supports there.",
        ),
        Code(
            "wsl-linux-driver",
            "A Linux `libcuda` inside WSL2 hides the one that Windows provides. CUDA then fails, although "
            "`nvidia-smi` works.",
        ),
        Code(
            "libcuda-stub",
            "The loader picks the `libcuda` in the toolkit's `stubs` folder, which serves only for linking. Programs "
            "stop with error 34.",
        ),
        Code(
            "libcuda-compat",
            "The loader picks the `libcuda` of a `cuda-compat` package, which is meant to run a newer CUDA on an "
            "older driver. It cannot work here, because it is older than the driver (error 803) or the GPU is not a "
            "data-centre model (error 804).",
        ),
    ),
)

_TOOLKIT = Section(
    "The toolkit and cuDNN",
    "The active toolkit is the CUDA toolkit that programs get by default. PTX is GPU code that the driver must "
    "compile when a program runs.",
    (
        Code(
            "ptx-jit",
            "The toolkit is a later minor release than the CUDA version that `nvidia-smi` shows. Programs compiled "
            "for this GPU still run, but their PTX fails with error 222.",
            Severity.WARNING,
        ),
        Code(
            "toolkit-dropped-gpu",
            "The toolkit cannot compile for this GPU, usually because NVIDIA dropped the GPU from it.",
        ),
        Code(
            "toolkit-predates-gpu",
            "The toolkit is older than the GPU and cannot compile for it directly. Only PTX, or code for a closely "
            "related older GPU, runs on it.",
            Severity.WARNING,
        ),
        Code(
            "toolkit-compiler",
            "The host has no g++ that the toolkit's compiler, `nvcc`, can use. It is a note when there is one, but it "
            "is not the default. It also means that the system's glibc is too new for this `nvcc` to compile anything.",
            Severity.WARNING,
        ),
        Code(
            "toolkit-overridden",
            "The user's login shell picks another toolkit than the active one. The message names the variable, and "
            "the file that sets it.",
            Severity.WARNING,
        ),
        Code("toolkit-mixed", "The toolkit's folder holds libraries from two different CUDA releases."),
        Code("toolkit-off-path", "The toolkit is installed, but the loader does not find its libraries."),
        Code(
            "cudnn-cuda",
            "This cuDNN was built for another major version of CUDA than the toolkit's. An old cuDNN download must "
            "match the minor version too.",
        ),
        Code(
            "cudnn-gpu",
            "This cuDNN, the system's or pip's, has no code for the GPU, because the GPU is too old or too new for it.",
        ),
    ),
)

_WORKLOADS = Section(
    "Workloads",
    "A workload is a framework, such as PyTorch, that you list in `cudafit_workloads` or that cudafit finds in a "
    "Python environment. In a plan and after an installation, a framework that was only found gives warnings, not "
    "errors.",
    (
        Code(
            "workload-cuda",
            "A workload needs another version of the toolkit than the active one, or no toolkit is active. It is a "
            "note when only building extensions would fail, and a warning when a wheel misses its own libraries.",
        ),
        Code(
            "workload-cudnn",
            "A workload needs a version of cuDNN that the loader does not find, or would mix pip's cuDNN "
            "with a newer one of the system.",
        ),
        Code(
            "workload-gpu",
            "This build of a workload has no code for the GPU, so it would stop with error 209, or it does "
            "not exist for Arm. It is a warning when only some of its kernels fail.",
        ),
        Code(
            "workload-driver",
            "A workload has the driver link code that the toolkit compiles. That fails here, because the toolkit is "
            "newer than the driver's own CUDA version. Or it has only PTX for this GPU, which the driver cannot read.",
        ),
        Code(
            "workload-library",
            "A workload needs NCCL or NVSHMEM, NVIDIA's libraries for work across GPUs. The host has no release of it "
            "that fits the workload and the toolkit, or the loader cannot find a part of it. JAX needs CUPTI likewise.",
        ),
        Code(
            "cpu-only",
            "A package is built for the CPU alone, or nothing in what was checked uses CUDA. It is an error for a "
            "framework when nothing beside it uses the GPU, and a warning or a note otherwise.",
        ),
        Code(
            "library-missing",
            "A package loads a library that is absent, of another major, or in a folder where it does not look. It "
            "is a warning when only a part of the package fails, and a note when importing torch first is enough. "
            "The proof gives it when a library that a check needs does not load.",
        ),
        Code(
            "symbol-missing",
            "A library is found under the right name, but it is an older copy that lacks a function which is called.",
        ),
        Code(
            "companion-mismatch",
            "A package is built for another PyTorch, another CUDA or another jaxlib than the one beside it.",
        ),
        Code(
            "package-overwritten",
            "Two packages install different libraries under one name, or removing one took the other's files. It is a "
            "warning when the build for the GPU has won.",
        ),
        Code(
            "file-unreadable",
            "A library is damaged, cut off or closed to this user. Everything else was still judged.",
            Severity.NOTE,
        ),
        Code(
            "bad-path", "What `cudafit check` was given is no environment, wheel, library or program that it can read."
        ),
        Code("too-large", "What `cudafit check` was given is beyond one of its [limits](check.md#limits)."),
        Code("cupy-conflict", "One Python environment has several CuPy packages, which overwrite each other's files."),
        Code(
            "library-shadowed",
            "A folder in `LD_LIBRARY_PATH` holds a CUDA library that hides a different copy which pip installed for a "
            "framework.",
            Severity.WARNING,
        ),
    ),
)

_PLANNING = Section(
    "Settings and planning",
    "These come from reading your settings, reaching the host and choosing the versions.",
    (
        Code(
            "no-hosts",
            "No host in the inventory matches, the inventory file starts with a byte-order mark, which Ansible "
            "misreads, or the hosts on the command line are unclear.",
        ),
        Code("no-terminal", "The command `cudafit` has a question or needs a password, and no terminal to ask on."),
        Code("ansible-failed", "Ansible stopped before it came to any host's result, for example over an inventory."),
        Code("no-sudo", "The user that Ansible logs in as cannot become root."),
        Code(
            "no-python",
            "The host has no Python that Ansible or the proof can use, and cudafit could not supply a standalone one.",
        ),
        Code(
            "no-user",
            "The user that the proof should run as does not exist, or the proof is not running as root and so cannot "
            "switch to that user.",
        ),
        Code(
            "unknown-variable",
            "A variable looks like a misspelling of one of cudafit's, or belongs to NVIDIA's own Ansible role. The "
            "run stops before any change.",
        ),
        Code(
            "bad-setting",
            "A variable or an option has a value that cudafit cannot use. The message names it, and the fix says what "
            "to write.",
        ),
        Code(
            "bad-snapshot",
            "A snapshot, which is the saved description of a host, is unreadable, malformed, too large or from a "
            "newer cudafit.",
        ),
        Code(
            "unknown-version",
            "No release that fits your settings is on offer for this system, in cudafit's catalog or in the "
            "repositories. The message names the nearest ones.",
        ),
        Code(
            "unknown-workload",
            "cudafit does not know a framework or build that `cudafit_workloads` names. The doctor gives only a note "
            "for a release that is older than the catalog, and a project that names one gets a warning. For vllm, "
            "xgboost and the other packages beside the frameworks, it is always a note.",
        ),
        Code(
            "bad-project",
            "A project's dependency file is missing, broken or too large. The message names the file and the line. It "
            "is only a warning for a file that the plan does not follow.",
        ),
        Code(
            "project-conflict",
            "Two lines of a project ask for different releases or builds of a framework. It is an error if both would "
            "be installed together, a warning if another file wins, and a note for a framework that only such a "
            "losing file names, unless that leaves the plan with none.",
        ),
        Code(
            "project-unread",
            "A line of a project was passed over, such as an include from the network. In a notebook it is a note.",
            Severity.WARNING,
        ),
        Code("project-choice", "cudafit chose among a project's extras or groups.", Severity.NOTE),
        Code("project-cpu-build", "A project asks for a build of a framework that has no CUDA.", Severity.NOTE),
        Code("project-no-framework", "A project names no framework that cudafit knows.", Severity.NOTE),
        Code(
            "unsupported-os",
            "cudafit does not install on this operating system or processor. The doctor still works there.",
        ),
        Code(
            "wishes-clash",
            "Each of the named settings can be met, but not all of them together. The refusal lists nearby settings "
            "that work.",
        ),
        Code(
            "variables-removed",
            "This run lacks settings that an earlier one had, so it would remove the workloads' environment variables, "
            "or checks of `cudafit-verify`.",
            Severity.NOTE,
        ),
        Code(
            "workload-env",
            "Two workloads need different values of one environment variable, and only the last one's value is "
            "exported.",
            Severity.WARNING,
        ),
        Code(
            "driver-not-ours",
            "`nvidia_driver_version` asks for another driver on a host whose driver cudafit must leave alone, such as "
            "WSL2 or a container.",
        ),
        Code("no-cudnn", "No cuDNN on offer fits this toolkit and host, so the plan installs none.", Severity.WARNING),
        Code(
            "no-kernel",
            "The image that is being built has no kernel, so no kernel module is built for it.",
            Severity.WARNING,
        ),
        Code(
            "disk-space",
            "A disk has too little room for the plan, or filled up during the installation. A plan that installs "
            "nothing gives only a warning.",
        ),
        Code(
            "end-of-life",
            "The operating system has reached its end of life and gets no more updates.",
            Severity.NOTE,
        ),
    ),
)

_INSTALLING = Section(
    "Installing",
    "These come from the steps that download files or change a host.",
    (
        Code(
            "host-busy",
            "cloud-init, a package manager or another cudafit run did not finish within `cudafit_wait_seconds`. A run "
            "also stops with this code when a newer run has started on the same host.",
        ),
        Code(
            "repository-unreachable",
            "The package manager could not read a repository's index of packages, or the index stayed out of step "
            "with its signature for `cudafit_wait_seconds`.",
        ),
        Code(
            "bundle-damaged",
            "A file of the [bundle](offline.md) is missing or changed, or a signature in it does not fit the host's "
            "keys.",
        ),
        Code(
            "bundle-incomplete",
            "The bundle is whole, but lacks something that this host or these settings need. It is a warning from "
            "`cudafit bundle` about what no bundle holds.",
        ),
        Code("download-failed", "A file or a package could not be downloaded."),
        Code(
            "project-environment",
            "The project's Python environment could not be made, and what was there is as it was. As a note: conda, "
            "Poetry or Pipenv has yet to make it.",
        ),
        Code(
            "project-files",
            "The project's dependency files cannot be put on the host: its user may not write to the folder, or a "
            "file that cudafit did not write is in the way.",
        ),
        Code(
            "project-as-root",
            "The project's user is root. In a container, or with `cudafit_project_user: root`, this is only a note.",
        ),
        Code("livebook-build", "Mix could not fetch or compile Livebook. An earlier Livebook goes on as it was."),
        Code("livebook-port", "Another program has `cudafit_livebook_port`, or the port after it."),
        Code("livebook-down", "Livebook could not be started, or did not answer its health check."),
        Code(
            "livebook-exposed",
            "Livebook or its Erlang listens beyond loopback, or asks for no password. cudafit has stopped it.",
        ),
        Code(
            "livebook-notebook",
            "Livebook's first notebook cannot compute on the GPU: no Elixir library is among the workloads, or two "
            "need different releases of Nx.",
            Severity.NOTE,
        ),
        Code(
            "elixir-unavailable",
            "cudafit has no [precompiled pair](beam.md#versions) of Erlang and Elixir for this version or processor.",
        ),
        Code(
            "elixir-shadowed",
            "The user's login finds an Elixir that does not fit, such as one from asdf or mise, before cudafit's.",
            Severity.WARNING,
        ),
        Code(
            "signing-key",
            "The key that was fetched for a repository is not the one that cudafit expects, so it is not trusted.",
        ),
        Code(
            "checksum",
            "A downloaded file does not have the expected SHA-256 digest. It was deleted without being run or "
            "unpacked.",
        ),
        Code(
            "version-unavailable",
            "The repository does not offer a package, or a version of it, that the plan needs.",
        ),
        Code(
            "package-conflict",
            "The package manager finds no way to install the planned packages beside those that the host has.",
        ),
        Code(
            "unsafe-transaction",
            "The package manager would do more than was asked, such as remove an unrelated package or the running "
            "kernel. cudafit did not let it run.",
        ),
        Code(
            "pin-overridden",
            "cudafit pins packages to the planned versions, but another setting of the package manager would let an "
            "upgrade move them.",
        ),
        Code(
            "gpu-in-use",
            "Changing the driver would take the GPU from the processes that the message names. The driver was not "
            "touched.",
        ),
        Code(
            "install-failed",
            "A step of the installation failed, or did not leave what it should have. The message gives the cause, or "
            "the lines of output that matter.",
        ),
        Code(
            "untrusted-path",
            "Someone other than root can write to a program, toolkit or folder that root would have to run, link to "
            "or download into. The message names the path, and who can write to it.",
        ),
        Code(
            "state-unreadable",
            "The record that cudafit keeps on the host of what it installed is damaged, or comes from a newer cudafit.",
        ),
        Code(
            "reboot-required",
            "The driver is installed, but will run only after the host reboots. It is a warning in a run "
            "that leaves out the proof.",
        ),
    ),
)

_IN_SERVICE = Section(
    "Hosts in service",
    "These come from [patching](patching.md) a host, and from [draining](draining.md) it first.",
    (
        Code(
            "no-way-back",
            "The plan replaces a release that no repository and no known file offers any more, so the host cannot go "
            "back to it.",
            Severity.WARNING,
        ),
        Code(
            "rolled-back",
            "A change failed, and the host is on the stack that last passed, and has passed again. The finding before "
            "this one gives the cause.",
        ),
        Code("drain-failed", "`scontrol` or `kubectl` is missing, does not know the node, or refused."),
        Code("drain-timeout", "Jobs still ran after `cudafit_drain_seconds`. None was ended, and nothing was changed."),
        Code(
            "left-drained",
            "The host stays out of service, because its stack was changed and has not passed the proof. It is a note "
            "when someone else has drained the node.",
            Severity.WARNING,
        ),
        Code("service-down", "A service that cudafit stopped for a change does not start again."),
    ),
)

_PENDING = Section(
    "What is pending",
    "[`cudafit status`](status.md) lists these. The proof also adds `reboot-pending`.",
    (
        Code(
            "newer-release",
            "The catalog has a newer release of this driver's branch, this toolkit's series or this cuDNN's major.",
            Severity.NOTE,
        ),
        Code("branch-ended", "NVIDIA publishes no more security fixes for this driver's branch.", Severity.WARNING),
        Code("reboot-pending", "Another kernel boots next, or another driver than the one that runs.", Severity.NOTE),
        Code("pin-unmet", "The host has another release than its pin or minimum allows.", Severity.WARNING),
        Code(
            "unproved",
            "The stack or the kernel has changed since the last proof. It is a warning if that proof failed.",
            Severity.NOTE,
        ),
    ),
)

_PROOF = Section(
    "The proof",
    "The proof runs real work on each GPU and checks the answers.",
    (
        Code(
            "wrong-result",
            "The GPU computed a result that differs from the right one by more than rounding explains.",
        ),
        Code(
            "nan-result",
            "The GPU's result holds NaN or infinity. The proof fills the result with NaN beforehand, so a GPU that "
            "computes nothing gives this too.",
        ),
        Code("gpu-hang", "A check made no progress within `cuda_verify_timeout`, or the display's watchdog ended it."),
        Code("gpu-crash", "The process that ran a check crashed."),
        Code("gpu-fault", "Code that is known to be right hit a bad address, or failed in another way, on the GPU."),
        Code("gpu-missing", "CUDA sees fewer GPUs than the host has, or a GPU that was asked for does not exist."),
        Code(
            "gpu-hidden",
            "`CUDA_VISIBLE_DEVICES` hides some of the GPUs, so those were not proved.",
            Severity.WARNING,
        ),
        Code(
            "gpu-busy",
            "Another job uses the GPU, so it gets a short proof and its speed is not judged. It is a warning when the "
            "GPU, or a minimum speed that you set, could not be checked at all.",
            Severity.NOTE,
        ),
        Code("gpu-access", "The operating system does not let this user open the GPU's device files."),
        Code("gpu-unavailable", "The GPU accepts no new process, often because its compute mode forbids one."),
        Code("gpu-memory", "The GPU has too little free memory for a check."),
        Code("host-memory", "The host ran out of main memory during a check."),
        Code(
            "gpu-ecc",
            "The GPU's memory had an error that its error correction (ECC) could not repair, or has a bad part that is "
            "not yet, or cannot be, taken out of use.",
        ),
        Code("gpu-failing", "The driver says that the GPU is lost, needs a reset or lacks power."),
        Code(
            "gpu-xid",
            "The kernel log holds an Xid, the driver's report of a GPU error, that points to the hardware. It is a "
            "warning when the GPU can recover from it, or the driver was loaded again since.",
        ),
        Code(
            "nvlink-down",
            "Some of the GPU's NVLinks are down. It is an error on a board with NVSwitches, a warning when a GPU of "
            "the same model has more links up, and otherwise a note.",
        ),
        Code("peer-copy", "Data that was copied from one GPU to another arrived changed."),
        Code(
            "health-unknown",
            "NVML, the driver's monitoring library, did not answer, so the GPU's error counters were not read.",
            Severity.WARNING,
        ),
        Code(
            "gpu-slow",
            "The GPU multiplied matrices far more slowly than its theoretical peak. It is an error when the speed is "
            "below `cuda_verify_min_tflops` or `cuda_verify_min_share`.",
            Severity.WARNING,
        ),
        Code(
            "gpu-throttled",
            "Heat, or a brake in the hardware, slowed the GPU while it was under load. It is an error when the "
            "hardware's own slowdown lasted.",
            Severity.WARNING,
        ),
        Code(
            "peak-unknown",
            "cudafit does not know this GPU's theoretical peak, so it could not check `cuda_verify_min_share`.",
            Severity.WARNING,
        ),
        Code(
            "pcie-link",
            "The GPU is connected with fewer PCIe lanes than it could use, which slows copies to and from it.",
            Severity.NOTE,
        ),
        Code(
            "mig-empty",
            "A GPU is in MIG mode, which splits it into instances, but has no instance. Nothing can run on it.",
        ),
        Code(
            "driver-init",
            "The driver failed to start CUDA. Often its `nvidia_uvm` module is not loaded, or is stale after a "
            "suspend.",
        ),
        Code("compile-failed", "The toolkit could not compile the proof's small test program."),
        Code("no-kernel-image", "A library or program has no code for this GPU (error 209)."),
        Code(
            "ptx-rejected",
            "The driver could not compile the toolkit's PTX. Unlike with `ptx-jit`, the versions of the two did not "
            "predict that.",
        ),
        Code("cuda-error", "CUDA reported an error that has no code of its own here. The message gives its number."),
        Code("cublas-error", "cuBLAS, the toolkit's library for matrix products, reported an error."),
        Code("cudnn-error", "cuDNN reported an error during its check."),
        Code(
            "cudnn-overridden",
            "For the user who runs the proof, the loader picks another cuDNN than the installed one.",
            Severity.WARNING,
        ),
        Code(
            "gemm-library",
            "The matrix product (GEMM) used a cuBLAS from pip, or none, so it did not prove the installed toolkit. It "
            "is a warning when it used some other copy from outside the toolkit.",
        ),
        Code(
            "framework-cpu",
            "A framework in your environment would compute on the CPU: it is a CPU build, finds no GPU, or is told to. "
            "It is a note for a CPU build that only helps another package.",
        ),
        Code("framework-import", "A framework in your environment does not import."),
        Code("framework-library", "A framework has loaded another release of a CUDA library than it was built for."),
        Code(
            "framework-error", "A framework reported an error that has no code of its own here. The message quotes it."
        ),
        Code(
            "framework-preload",
            "ONNX Runtime uses the GPU only in a program that first loads NVIDIA's libraries from their wheels.",
            Severity.WARNING,
        ),
        Code(
            "nx-not-run",
            "An Elixir workload [was not run](beam.md#the-proof-of-nx), so only its stack is proved. It is a warning "
            "for a Mix project, unless your own checks ran.",
            Severity.NOTE,
        ),
        Code("nx-build", "Mix could not fetch or compile EXLA, Torchx or Evision for the proof."),
        Code("xla-stale-build", "A Mix project's EXLA fails, and was compiled for another `XLA_TARGET`."),
        Code(
            "no-framework",
            "The project's environment has no GPU build of a framework that the proof can run. It is a note when your "
            "own checks ran.",
            Severity.WARNING,
        ),
        Code(
            "environment-python",
            "The Python of the project's environment is missing, does not run or is older than 3.8. It is a note for "
            "an environment in `cudafit_python_paths`.",
        ),
        Code(
            "samples-missing",
            "NVIDIA's `deviceQuery` was asked for with `cuda_toolkit_samples`, but is not installed or does not start.",
        ),
        Code(
            "samples-differ",
            "`deviceQuery` was built for a toolkit that is not in use, or the user's `PATH` does not lead to it.",
            Severity.NOTE,
        ),
        Code("command-failed", "One of your own checks in `cuda_verify_commands` failed."),
        Code(
            "commands-skipped",
            "`cudafit-verify` did not run your `cuda_verify_commands`, because only root may read them.",
            Severity.NOTE,
        ),
        Code(
            "project-skipped",
            "`cudafit-verify` ran without root, and so left out a project's environment that is another user's.",
            Severity.NOTE,
        ),
        Code(
            "proof-environment",
            "The Python environment or the files that the proof runs from are missing or damaged, or no CuPy exists "
            "for this toolkit.",
        ),
    ),
)

_REPORT = Section(
    "The report",
    "The report adds these when it sums up a run and compares its hosts.",
    (
        Code("unreachable", "Ansible could not connect to the host."),
        Code("not-reached", "The run stopped before it came to this host."),
        Code(
            "unfinished",
            "The run started on this host, but ended before the host's proof. It is a note when "
            "the run's tags leave the proof out.",
        ),
        Code(
            "task-failed",
            "An Ansible task failed without a finding of its own. The message names the task and gives its error.",
        ),
        Code(
            "gpu-outlier",
            "A GPU is at least 20 % slower than the median of the GPUs of its model in this run.",
            Severity.WARNING,
        ),
        Code(
            "version-drift",
            "This host's driver, toolkit or cuDNN is not the version that is usual in its group.",
            Severity.NOTE,
        ),
    ),
)

SECTIONS = (_MACHINE, _DRIVER, _TOOLKIT, _WORKLOADS, _PLANNING, _INSTALLING, _IN_SERVICE, _PENDING, _PROOF, _REPORT)
