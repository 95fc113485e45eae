"""A study stays whole when the command or the server is killed."""

from tests.conftest import stopped_afterwards
from tests.study.fault_injection import Trial, inject_faults


def test_a_study_survives_kills_of_the_command_and_the_server(tmp_path):
    with stopped_afterwards(tmp_path / "workspace") as workspace:
        outcomes = inject_faults(Trial(tmp_path, workspace.path, organisms=60), faults=3, seed=1)
    assert {outcome.target for outcome in outcomes} == {"command", "server"}
