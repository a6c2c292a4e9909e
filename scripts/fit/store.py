"""Write one model's weights into the package's data file, a line a model."""

import json

from hncseg.image import weights
from hncseg.io.atomic import write_bytes


def store(name, value):
    """Replace the weights under `name`. Round them first: four digits are plenty."""
    models = json.loads(weights.PATH.read_bytes()) | {name: value}
    lines = (f'"{key}": {json.dumps(models[key], separators=",:")}' for key in sorted(models))
    write_bytes(weights.PATH, ("{\n" + ",\n".join(lines) + "\n}\n").encode())
    weights._all_weights.cache_clear()
