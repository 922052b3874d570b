import pytest
from cudafit.install.driver_setup import reboot_obstacle


@pytest.mark.parametrize(
    ("users", "controller", "obstacle"),
    [
        ([], "aaaa", "Ansible itself runs on this machine."),
        (["train (7)"], "bbbb", "A reboot would end train (7)."),
        ([], "bbbb", ""),
        ([], None, ""),
    ],
)
def test_neither_the_controller_nor_a_host_with_a_job_is_rebooted(users, controller, obstacle):
    assert reboot_obstacle(users, "aaaa\n", controller) == obstacle
