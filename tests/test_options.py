import pytest

from hncseg.errors import OptionError
from hncseg.options import InstancesGoal, ObjectGoal, PlainGoal, RegionsGoal, Settings

UNSET = {"criterion": "object", "method": "combinatorial", "exact": False, "instances": False}


@pytest.mark.parametrize(
    ("options", "goal"),
    [
        ({"beta": 0, "alternatives": 2}, ObjectGoal(0, 2)),
        ({"instances": True, "diameter": 9, "alternatives": 0}, InstancesGoal(diameter=9)),
        ({"method": "spectral", "b": None}, PlainGoal(method="spectral")),
        ({"criterion": "hnc2", "lam": 1}, PlainGoal("hnc2", lam=1)),
        ({"regions": 3, "criterion": "nc", "min_share": 0}, RegionsGoal(3, "nc", min_share=0)),
    ],
    ids=str,
)
def test_keywords_pick_the_type_of_goal(options, goal):
    assert Settings.from_keywords(**UNSET | options).goal == goal


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"regions": 3, "lam": 1}, "lambda is for a plain criterion, not for regions"),
        ({"instances": True, "regions": 3}, "not for instances"),
        ({"instances": True, "alpha": 3}, "instances cannot be combined with alpha"),
        (
            {"criterion": "nc", "diameter": 9},
            "diameter is for instances or examples, not for a plain",
        ),
        ({"colour": 1}, "no option named colour"),
    ],
    ids=str,
)
def test_an_option_that_the_goal_lacks_is_refused(options, message):
    with pytest.raises(OptionError, match=message):
        Settings.from_keywords(**options)
