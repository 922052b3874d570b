"""A real Kubernetes API server and etcd on loopback, with the real kubectl. Nothing plays a kubelet but the test."""

import json
import secrets
import subprocess
import time
from contextlib import ExitStack, contextmanager

from . import fetch, ports

_RELEASE = "1.34.3"


@contextmanager
def cluster(folder):
    with ports.reserved() as store, ports.reserved() as peers, ports.reserved() as port:
        yield from _serve(folder, store, peers, port)


def _serve(folder, store, peers, port):
    programs = fetch.conda(f"kubernetes-server =={_RELEASE}", f"kubernetes-client =={_RELEASE}") / "bin"
    token, key = secrets.token_hex(16), folder / "accounts.key"
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    fetch.run("openssl", "genrsa", "-out", key, "2048")
    client = f"http://127.0.0.1:{store}"
    etcd = [
        fetch.deb("etcd-server") / "usr/bin/etcd",
        *(f"--data-dir={folder}/etcd", f"--listen-peer-urls=http://127.0.0.1:{peers}"),
        *(f"--listen-client-urls={client}", f"--advertise-client-urls={client}"),
    ]
    server = [
        programs / "kube-apiserver",
        *(f"--etcd-servers={client}", f"--cert-dir={folder}/certificates", f"--token-auth-file={folder}/tokens.csv"),
        *("--bind-address=127.0.0.1", f"--secure-port={port}", "--advertise-address=127.0.0.1"),
        *("--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24"),
        *(f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}"),
        *("--service-account-issuer=https://cluster.test", "--disable-admission-plugins=ServiceAccount"),
    ]
    address = {"server": f"https://127.0.0.1:{port}", "insecure-skip-tls-verify": True}
    configuration = {
        "clusters": [{"name": "test", "cluster": address}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
        "current-context": "test",
    }
    (folder / "config").write_text(json.dumps(configuration))
    with ExitStack() as running, open(folder / "log", "w") as log:
        processes = []
        for command in (etcd, server):
            processes.append(running.enter_context(subprocess.Popen(command, stdout=log, stderr=log)))
            running.callback(processes[-1].kill)
        found = Cluster([str(programs / "kubectl"), f"--kubeconfig={folder}/config", f"--cache-dir={folder}/cache"])
        found.wait_until_ready(processes, folder / "log")
        yield found


class Cluster:
    def __init__(self, command):
        self.command = command

    def kubectl(self, *arguments, **options):
        return fetch.run(*self.command, *arguments, **options)

    def wait_until_ready(self, processes, log):
        deadline = time.monotonic() + 120
        while subprocess.run([*self.command, "get", "namespace/default"], capture_output=True).returncode:
            assert all(it.poll() is None for it in processes) and time.monotonic() < deadline, log.read_text()[-3000:]
            time.sleep(0.5)

    def create(self, kind, name, version="v1", metadata=None, **parts):
        document = {"apiVersion": version, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **parts}
        return json.loads(self.kubectl("create", "--filename=-", "--output=json", input=json.dumps(document)))

    def add_node(self, name, boot_id="", machine_id=""):
        labels = {"labels": {"kubernetes.io/hostname": name}}
        self.create("Node", name, metadata=labels, status={"nodeInfo": {"bootID": boot_id, "machineID": machine_id}})

    def add_pod(self, name, node, owner="ReplicaSet", **more):
        """With no grace period, the server itself removes an evicted pod."""
        container = {"name": "main", "image": "example.test/main"}
        spec = {"nodeName": node, "containers": [container], "terminationGracePeriodSeconds": 0, **more}
        spec["restartPolicy"] = "Never" if owner == "Job" else "Always"
        reference = {"apiVersion": "apps/v1", "kind": owner, "name": name, "uid": name, "controller": True}
        labels = {"labels": {"app": name}}
        if owner == "DaemonSet":
            template = {"metadata": labels, "spec": {"containers": [container]}}
            self.create(owner, name, "apps/v1", spec={"selector": {"matchLabels": {"app": name}}, "template": template})
        self.create("Pod", name, metadata={**labels, "ownerReferences": [reference]}, spec=spec)
        self.set_phase(name, "Running")

    def set_phase(self, pod, phase):
        status = {"phase": phase, "conditions": [{"type": "Ready", "status": str(phase == "Running")}]}
        self.kubectl(
            "patch", f"pod/{pod}", "--subresource=status", "--type=merge", "-p", json.dumps({"status": status})
        )

    def pods(self, node):
        return self.kubectl("get", "pods", f"--field-selector=spec.nodeName={node}", "--output=name").split()

    def cordoned(self):
        """Each such node with cudafit's reason, if it has one."""
        nodes = json.loads(self.kubectl("get", "nodes", "--output=json"))["items"]
        return {
            node["metadata"]["name"]: node["metadata"].get("annotations", {}).get("cudafit/reason")
            for node in nodes
            if node["spec"].get("unschedulable")
        }
