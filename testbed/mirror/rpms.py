"""rpms and signed rpm repositories."""

import re
import shutil
import tempfile
from pathlib import Path

from .. import fetch
from . import keys
from .package import Link, write_tree

_HEAD = """\
%global __os_install_post %{nil}
%global __spec_install_pre %{___build_pre}
%global _build_id_links none
%global _binary_payload w1.gzdio
Name: simulated
Version: 1
Release: 1
Summary: Stand-ins
License: none
%description
"""


def write(packages, folder):
    """rpmbuild is slow to start, so packages that share no name and no file are built from one spec."""
    folder.mkdir(parents=True, exist_ok=True)
    batches = []
    for package in packages:
        claims = {package.name, *package.files}
        batch = next((batch for batch in batches if not batch[0] & claims and batch[1][0].arch == package.arch), None)
        if not batch:
            batches.append(batch := (set(), []))
        batch[0].update(claims)
        batch[1].append(package)
    for _, batch in batches:
        with tempfile.TemporaryDirectory() as name:
            top = Path(name)
            (top / "root").mkdir()
            for package in batch:
                write_tree(top / "root", package.files)
            (top / "batch.spec").write_text(_HEAD + "".join(map(_spec, batch)))
            macros = [f"--define=_topdir {top}", f"--define=_dbpath {top}/db", f"--target={batch[0].arch}"]
            fetch.run("rpmbuild", "-bb", "--nodeps", "--buildroot", top / "root", *macros, top / "batch.spec")
            for path in top.glob("RPMS/*/*.rpm"):
                shutil.move(path, folder)


def repository(folder, packages, signer, modules=""):
    write(packages, folder)
    with keys.Gpg() as gpg:
        gpg.use(signer)
        macros = {"__gpg": "/usr/bin/gpg", "_gpg_path": gpg.home, "_gpg_name": keys.fingerprint(signer)}
        fetch.run("rpmsign", "--addsign", *(f"--define={k} {v}" for k, v in macros.items()), *folder.glob("*.rpm"))
        fetch.run("createrepo_c", "--no-database", folder)
        if modules:
            (folder / "modules.yaml").write_text(modules)
            fetch.run("modifyrepo_c", "--mdtype=modules", folder / "modules.yaml", folder / "repodata")
        gpg("--armor", "--detach-sign", folder / "repodata/repomd.xml")
    (folder / "repodata/repomd.xml.key").write_text(keys.armored(signer))


def _spec(package):
    epoch, _, version = package.version.rpartition(":")
    version, release = version.split("-", 1)
    fields = {
        "Summary": f"Stand-in for {package.name}",
        "Epoch": epoch,
        "Version": version,
        "Release": release,
        "AutoReqProv": "no",
        "Requires": _relations(package.depends),
        "Provides": _relations(package.provides),
        "Conflicts": _relations(package.conflicts),
    }
    lines = [f"%package -n {package.name}", *(f"{name}: {value}" for name, value in fields.items() if value)]
    lines += [f"%description -n {package.name}", f"%files -n {package.name}"]
    for name, content in package.files.items():
        settings = name.startswith("/etc/") and not isinstance(content, Link)
        lines.append(f'{"%config(noreplace) " if settings else ""}"{name}"')
    # Folders that would otherwise be left behind.
    own = r"/usr/(src|src/kernels|local)/[^/]+-[\d.]+[^/]*(/.*)?"
    lines += sorted(
        {f'%dir "{up}"' for name in package.files for up in Path(name).parents if re.fullmatch(own, str(up))}
    )
    ldconfig = "/sbin/ldconfig\n" if any(re.search(r"\.so\.\d", name) for name in package.files) else ""
    scripts = {
        "posttrans": package.after_install + "\n" + ldconfig,
        "preun": package.before_removal,
        "postun": package.after_removal + "\n" + ldconfig,
    }
    lines += [f"%{when} -n {package.name}\n{body.replace('%', '%%')}" for when, body in scripts.items() if body.strip()]
    return "\n".join(lines) + "\n"


def _relations(text):
    return re.sub(r" \(([<>=]+) ([^)]+)\)", r" \1 \2", text)
