"""inventory/aws_ec2.yml against moto, on loopback."""

import json
import os
import subprocess
from fnmatch import fnmatch

import boto3
import pytest
import yaml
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
    by_tags = {
        start("g6.2xlarge", "/dev/xvda", Name="train-debian13"): "admin",
        start("g6.4xlarge", "/dev/sda1", OS="Rocky Linux 9", Name="was-debian"): "rocky",
        start("g6.8xlarge", "/dev/sda1", OS="rhel9"): "ec2-user",
        start("g6.12xlarge", "/dev/sda1", Name="palmares"): "ubuntu",
    }
    start("g4ad.xlarge", "/dev/sda1")
    start("g6.xlarge", "/dev/sda1", "windows")
    start("m5.large", "/dev/sda1")
    ec2.stop_instances(InstanceIds=[start("g5.xlarge", "/dev/sda1")])

    command = ["ansible-inventory", "-i", "inventory/aws_ec2.yml", "--list"]
    done = subprocess.run(command, cwd=hosts.ROOT, env=hosts.controller_environment(), capture_output=True, text=True)
    found = json.loads(done.stdout, object_hook=lambda value: value.get("__ansible_unsafe", value))
    users = {name: variables["ansible_user"] for name, variables in found["_meta"]["hostvars"].items()}
    assert users == {amazon: "ec2-user", ubuntu: "ubuntu", debian: "admin", **by_tags}, done.stderr
    assert found["p2_xlarge"]["hosts"] == [amazon]
    assert set(found["g4dn_xlarge"]["hosts"]) == {ubuntu, debian}


@pytest.mark.parametrize(
    ("described", "user"),
    [
        ({"platform_details": "Red Hat Enterprise Linux"}, "ec2-user"),
        ({"product_codes": [{"product_code_id": "3qk9e6x2ni81uiqnorll45r3f"}]}, "rocky"),
        ({"platform_details": "Linux/UNIX", "product_codes": []}, "ubuntu"),
    ],
)
def test_what_ec2_bills_for_tells_the_login_user(described, user):
    """moto describes neither of these, so the expression is evaluated by itself."""
    expression = yaml.safe_load((hosts.ROOT / "inventory/aws_ec2.yml").read_text())["compose"]["ansible_user"]
    variables = json.dumps({"tags": {}, "root_device_name": "/dev/sda1", **described})
    arguments = json.dumps({"msg": f"user={{{{ {expression} }}}}."})
    command = ["ansible", "-i", "nowhere,", "all", "-m", "debug", "-a", arguments, "-e", variables]
    done = subprocess.run(command, cwd=hosts.ROOT, env=hosts.controller_environment(), capture_output=True, text=True)
    assert f"user={user}." in done.stdout, done.stdout + done.stderr
