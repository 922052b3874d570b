"""debs and signed apt repositories. Written directly, because dpkg-deb would take a process for each of thousands."""

import email.utils
import gzip
import hashlib
import io
import re
from pathlib import Path

from . import archives, keys
from .package import Link, as_bytes, join


def write(package, folder):
    """Write the deb. Returns its path and its control fields."""
    architecture = "all" if package.name.endswith(("keyring", "config-common")) or package.name == "dkms" else "amd64"
    fields = {
        "Package": package.name,
        "Source": package.source,
        "Version": package.version,
        "Architecture": architecture,
        "Maintainer": "Simulated <packages@mirror.test>",
        "Installed-Size": 1 + sum(map(archives.size, package.files.values())) // 1024,
        "Depends": package.depends,
        "Provides": package.provides,
        "Conflicts": package.conflicts,
        "Replaces": join(package.conflicts, package.replaces),
        "Description": f"Stand-in for {package.name}",
    }
    control = "".join(f"{name}: {value}\n" for name, value in fields.items() if value)
    scripts = {
        "postinst": ("configure", package.after_install),
        "prerm": ("remove|upgrade", package.before_removal),
        "postrm": ("remove", package.after_removal),
    }
    meta = {
        name: f'#!/bin/sh\nset -e\ncase "$1" in {when})\n{body}\n;; esac\n'
        for name, (when, body) in scripts.items()
        if body
    }
    meta["control"] = control
    if settings := [
        n for n, content in package.files.items() if n.startswith("/etc/") and not isinstance(content, Link)
    ]:
        meta["conffiles"] = "".join(f"{name}\n" for name in settings)
    if sums := _md5sums(package.files, settings):
        meta["md5sums"] = sums
    if any(re.search(r"\.so\.\d", name) for name in package.files):
        meta["triggers"] = "activate-noawait ldconfig\n"
    path = folder / f"{package.name}_{package.version.rpartition(':')[2]}_{architecture}.deb"
    folder.mkdir(parents=True, exist_ok=True)
    with open(path, "wb") as deb:
        deb.write(b"!<arch>\n")
        _member(deb, "debian-binary", lambda: deb.write(b"2.0\n"))
        _member(deb, "control.tar", lambda: deb.write(archives.pack(meta, "", "./")))
        _member(deb, "data.tar", lambda: archives.write(deb, package.files, "", "./"))
    return path, control


def flat_repository(folder, packages, signer, origin, label, digest="SHA512"):
    index = _index(packages, folder, lambda path: f"./{path.name}")
    release(folder, {"Packages": index}, signer, {"Origin": origin, "Label": label, "Architecture": "x86_64"}, digest)


def archive(folder, packages, codename, origin="Ubuntu", components=("main", "restricted", "universe")):
    """One pool, and a suite for each pocket."""
    for pocket in ("", "-updates", "-security"):
        indexes = {
            f"{component}/binary-amd64/Packages": _index(
                [package for package in packages if (package.pocket, package.component) == (pocket, component)],
                folder / "pool" / component,
                lambda path: Path(*path.parts[-3:]),
            )
            for component in components
        }
        fields = {"Origin": origin, "Label": origin, "Suite": codename + pocket, "Codename": codename}
        fields |= {"Architectures": "amd64", "Components": " ".join(components)}
        release(folder / "dists" / (codename + pocket), indexes, "distribution", fields)


def _md5sums(files, settings):
    """As dh_md5sums writes them: without links and configuration files."""
    lines = []
    for name, content in files.items():
        if name not in settings and not isinstance(content, Link):
            with content.open("rb") if isinstance(content, Path) else io.BytesIO(as_bytes(content)) as source:
                lines.append(f"{hashlib.file_digest(source, 'md5').hexdigest()}  {name.lstrip('/')}\n")
    return "".join(lines)


def _member(deb, name, fill):
    start = deb.tell()
    deb.seek(start + 60)
    fill()
    size = deb.tell() - start - 60
    deb.seek(start)
    deb.write(f"{name:<16}{0:<12}{0:<6}{0:<6}{100644:<8}{size:<10}`\n".encode())
    deb.seek(start + 60 + size)


def _index(packages, folder, address):
    stanzas = []
    for package in packages:
        path, control = write(package, folder)
        with open(path, "rb") as deb:
            digest = hashlib.file_digest(deb, "sha256").hexdigest()
        stanzas.append(f"{control}Filename: {address(path)}\nSize: {path.stat().st_size}\nSHA256: {digest}\n")
    return "\n".join(stanzas).encode()


def release(folder, indexes, signer, fields, digest="SHA512"):
    indexes |= {f"{name}.gz": gzip.compress(text) for name, text in indexes.items()}
    lines = [f"{name}: {value}" for name, value in fields.items()]
    lines += [f"Date: {email.utils.formatdate(usegmt=True)}", "Acquire-By-Hash: no", "SHA256:"]
    for name, content in indexes.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
        lines.append(f" {hashlib.sha256(content).hexdigest()} {len(content)} {name}")
    (folder / "Release").write_text("\n".join(lines) + "\n")
    with keys.Gpg() as gpg:
        gpg.use(signer)
        gpg(f"--digest-algo={digest}", "--output", folder / "InRelease", "--clearsign", folder / "Release")
        gpg(
            f"--digest-algo={digest}",
            "--output",
            folder / "Release.gpg",
            "--armor",
            "--detach-sign",
            folder / "Release",
        )
