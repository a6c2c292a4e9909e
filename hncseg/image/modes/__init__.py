"""Each mode's costs, graph and rule for reading a chain."""

import pkgutil
from typing import Any

import numpy as np

from hncseg import options
from hncseg.image.hints import BACKGROUND, Hints
from hncseg.image.modes.base import Mode
from hncseg.options import ClassesGoal, Goal

MODES: dict[type[Goal], str] = {
    options.ObjectGoal: "object:ObjectMode",
    options.InstancesGoal: "instances:InstancesMode",
    options.RegionsGoal: "regions:RegionsMode",
    options.ClassesGoal: "classes:ClassesMode",
    options.ExamplesGoal: "examples:ExamplesMode",
    options.PlainGoal: "plain.mode:PlainMode",
}


def mode_for(goal: Goal, hints: Hints) -> tuple[type[Mode[Any, Any]], Goal]:
    """Return the mode and the goal that it pursues. It is imported only now, to start sooner."""
    if _asks_for_classes(goal, hints):
        goal = options.goal_of(ClassesGoal, options.given(goal))
        others = {"fg": len(hints.fg), "bg": len(hints.bg), "box": hints.box is not None}
        options.refuse(ClassesGoal.title, [name for name, is_given in others.items() if is_given])
    if hints.are_several:
        several = "several objects" if hints.boxes is None else "several boxes"
        if not isinstance(goal, options.ObjectGoal | options.PlainGoal):
            options.refuse(goal.title, [several])
        options.refuse(several, ["alternatives"] * ("alternatives" in options.given(goal)))
    return pkgutil.resolve_name(f"{__name__}.{MODES[type(goal)]}"), goal


def _asks_for_classes(goal: Goal, hints: Hints) -> bool:
    """Whether scribbles come with `regions`, or have more labels than object and background."""
    if hints.scribbles is None or hints.objects is not None:
        return False
    if isinstance(goal, options.InstancesGoal | options.ExamplesGoal):
        return False
    if isinstance(goal, options.RegionsGoal):
        return True
    labels = np.asarray(hints.scribbles)
    high = labels.dtype.kind in "iuf" and labels.max(initial=0) > BACKGROUND
    return high and len(np.unique(labels[labels != 0])) > 2
