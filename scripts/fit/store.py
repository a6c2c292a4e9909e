"""Write one model's weights into the package's data file, a line a model."""

import json

from hncseg.image import weights
from hncseg.io.atomic import staged


def store(name, value):
    """Replace the weights under `name`. Round them first: four digits are plenty."""
    models = json.loads(weights.PATH.read_bytes()) | {name: value}
    lines = (f'"{key}": {json.dumps(models[key], separators=",:")}' for key in sorted(models))
    with staged(weights.PATH.parent, ("{\n" + ",\n".join(lines) + "\n}\n").encode()) as partial:
        partial.replace(weights.PATH)
    weights._all_weights.cache_clear()
