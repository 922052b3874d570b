"""inventory/aws_ec2.yml against moto, on loopback."""

import json
import os
import subprocess
from fnmatch import fnmatch

import boto3
import pytest
from moto.ec2 import ec2_backends, utils
from moto.server import ThreadedMotoServer

from testbed import hosts

pytestmark = pytest.mark.slow
REGION = "eu-west-1"


@pytest.fixture
def ec2(monkeypatch):
    # moto lacks two things that EC2's filters have: `platform`, and wildcards.
    monkeypatch.setattr(
        utils,
        "instance_value_in_filter_values",
        lambda value, patterns: any(fnmatch(str(value), it) for it in patterns),
    )
    monkeypatch.setitem(utils.filter_dict_attribute_mapping, "platform", "platform")
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    address = "http://{}:{}".format(*server.get_host_and_port())
    settings = {"ACCESS_KEY_ID": "dummy", "SECRET_ACCESS_KEY": "dummy", "EC2_METADATA_DISABLED": "true"}
    settings |= {"URL": address, "ENDPOINT_URL": address, "DEFAULT_REGION": REGION}
    settings |= {"CONFIG_FILE": os.devnull, "SHARED_CREDENTIALS_FILE": os.devnull}
    for name, value in settings.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    yield boto3.client("ec2", endpoint_url=address)
    server.stop()


def test_running_nvidia_instances_are_grouped_by_type_with_their_login_user(ec2):
    def start(kind, root_device, platform=None, **tags):
        image = ec2.register_image(Name=f"{kind}-{len(tags)}", RootDeviceName=root_device)["ImageId"]
        # moto does not keep these for a registered image.
        stored = ec2_backends["123456789012"][REGION].amis[image]
        stored.root_device_name, stored.platform = root_device, platform
        (instance,) = ec2.run_instances(ImageId=image, InstanceType=kind, MinCount=1, MaxCount=1)["Instances"]
        for key, value in tags.items():
            ec2.create_tags(Resources=[instance["InstanceId"]], Tags=[{"Key": key, "Value": value}])
        return instance["InstanceId"]

    amazon, ubuntu = start("p2.xlarge", "/dev/xvda"), start("g4dn.xlarge", "/dev/sda1")
    debian = start("g4dn.xlarge", "/dev/xvda", LoginUser="admin")
    start("g4ad.xlarge", "/dev/sda1")
    start("g6.xlarge", "/dev/sda1", "windows")
    start("m5.large", "/dev/sda1")
    ec2.stop_instances(InstanceIds=[start("g5.xlarge", "/dev/sda1")])

    command = ["ansible-inventory", "-i", "inventory/aws_ec2.yml", "--list"]
    done = subprocess.run(command, cwd=hosts.ROOT, env=hosts.controller_environment(), capture_output=True, text=True)
    found = json.loads(done.stdout, object_hook=lambda value: value.get("__ansible_unsafe", value))
    users = {name: variables["ansible_user"] for name, variables in found["_meta"]["hostvars"].items()}
    assert users == {amazon: "ec2-user", ubuntu: "ubuntu", debian: "admin"}, done.stderr
    assert found["p2_xlarge"]["hosts"] == [amazon]
    assert set(found["g4dn_xlarge"]["hosts"]) == {ubuntu, debian}
