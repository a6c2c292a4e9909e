"""--model beside SAM 2.1 tiny as it is shipped, on one core.

    python scripts/benchmarks/models.py --data SET... [--only fast best sam] [--held-out]

photo_sets.py says what a SET holds. The first click is timed on a photo that is new to the method.
"""

import argparse
from pathlib import Path
from time import process_time

import numpy as np
import torch
from masks import SALIENT, tasks_of
from photo_sets import Tally, next_click, read_set
from PIL import Image
from scipy.stats import spearmanr
from threadpoolctl import threadpool_limits
from transformers import Sam2Model

import hncseg
from hncseg.image.features.networks.checkpoints import SAM
from hncseg.image.features.networks.loading import as_input
from hncseg.image.hints import Hints

SIDE = 1024


class Sam:
    """Its best-scored mask for one click, else its single one. Later clicks get the last logits."""

    def __init__(self):
        self.network, self.image = Sam2Model.from_pretrained(SAM.name, revision=SAM.revision), None

    @torch.inference_mode()
    def __call__(self, image, hints):
        if image is not self.image:
            square = Image.fromarray(image).resize((SIDE, SIDE), Image.Resampling.BILINEAR)
            self.image = image
            self.maps = self.network.get_image_embeddings(as_input(np.array(square), "cpu"))
        points, scale = [*hints.fg, *hints.bg], SIDE / torch.tensor(image.shape[1::-1])
        if hints.box:
            prompt = {"input_boxes": torch.tensor([[hints.box]]) * scale.repeat(2)}
        else:
            prompt = {
                "input_points": torch.tensor([[points]]) * scale,
                "input_labels": torch.tensor([[[1] * len(hints.fg) + [0] * len(hints.bg)]]),
                "input_masks": self.logits if len(points) > 1 else None,
            }
        out = self.network(image_embeddings=self.maps, multimask_output=len(points) == 1, **prompt)
        self.logits = out.pred_masks[:, :, out.iou_scores.argmax()]
        logits = torch.nn.functional.interpolate(self.logits, image.shape[:2], mode="bilinear")
        return logits[0, 0].numpy() > 0, None


def ours(model):
    def method(image, hints):
        result = hncseg.segment(image, hints.fg, hints.bg, hints.box, hints.scribbles, model=model)
        return result.mask, result.confidence

    return method


def run(photos, name, method):
    scores, rated = Tally(), []

    def tried(photo, task, hints):
        start = process_time()
        mask, confidence = method(photo.image, hints)
        if task in ("1 clicks", "2 clicks", "no hints"):
            scores.add(photo, f"{task}, seconds", process_time() - start)
        scores.add(photo, f"{task}, IoU", photo.score(mask))
        if confidence is not None and photo.held_out and task not in ("2 clicks", "3 clicks"):
            rated.append((confidence, photo.score(mask)))
        return mask

    for photo in photos:
        fg, bg, mask = [], [], np.zeros_like(photo.truth)
        for count in range(1, 4) if photo.source not in SALIENT else ():
            place = next_click(mask, photo.truth, photo.ignored)
            (fg if photo.truth[place] else bg).append(place[::-1])
            mask = tried(photo, f"{count} clicks", Hints(fg, bg))
        for task, hints in tasks_of(photo).items():
            if name != "sam" or task == "box":
                tried(photo, task, hints)
    scores.show()
    if rated:
        print(f"  Spearman of confidence and IoU, held out: {spearmanr(rated).statistic:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, nargs="+", required=True)
    parser.add_argument("--only", nargs="+", default=["fast", "best", "sam"])
    parser.add_argument("--held-out", action="store_true", help="skip the photos of the fit")
    options = parser.parse_args()
    threadpool_limits(1)
    torch.set_num_threads(1)
    for name in options.only:
        method = Sam() if name == "sam" else ours(name)
        method(
            np.random.default_rng(0).integers(256, size=(99, 99, 3), dtype="u1"), Hints([(9, 9)])
        )
        for data in options.data:
            print(name, data.name, flush=True)
            photos = list(read_set(data))
            for photo in photos:
                photo.held_out |= photo.source == "grabcut"  # no network's weights are fitted on it
            run([each for each in photos if each.held_out or not options.held_out], name, method)


if __name__ == "__main__":
    main()
