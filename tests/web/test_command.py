import os
import subprocess
from pathlib import Path

import pytest

from hncseg.pipeline.job import Job, Outputs
from hncseg.web.command import segment_command

NAMES = [
    "it's a cat",
    "$(echo x) `echo y`; *",
    "größe 写真 (1)",
    "two\nlines",
    "-x",
    "caf\udce9 '1",
]


@pytest.mark.parametrize("name", NAMES)
def test_a_shell_reads_any_name_back(name):
    job = Job("", Outputs(Path("out"), name, ("mask",)), source=Path(f"/in/{name}.png"))
    command = segment_command(job)
    script = "hncseg() { printf '%s\\0' \"$@\"; }; " + command
    printed = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout
    words = [os.fsdecode(word) for word in printed.split(b"\0")[:-1]]
    assert words == [
        "segment",
        f"/in/{name}.png",
        "--save",
        "mask",
        "--output",
        f"{Path.cwd()}/out/",
    ]
    assert command.isprintable()
