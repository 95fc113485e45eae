from benchmarks import faults
from tests.conftest import stopped_afterwards


def test_a_study_survives_kills_of_the_command_and_the_server(tmp_path):
    with stopped_afterwards(tmp_path / "workspace") as workspace:
        outcomes = faults.run(faults.Trial(tmp_path, workspace.path, 60), kills=3, seed=1)
    assert {victim for _, victim, _ in outcomes} == {"command", "server"}
