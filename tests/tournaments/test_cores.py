from tournaments.play.cores import cores_for, usable_cores


def test_workers_get_a_core_each_only_when_they_fill_the_machine(sandbox):
    assert len(set(cores_for(usable_cores())) - {None}) == usable_cores()
    assert set(cores_for(usable_cores() + 1)) == {None}
