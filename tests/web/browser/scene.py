"""The picture that the browser tests draw on, and ways to read what the page shows of it."""

import numpy as np

from tests.pictures import disc, photo

HEIGHT, WIDTH = 160, 240
LEFT, RIGHT, CORNER = (70, 80), (170, 80), (20, 20)  # in each disc, and outside both

READ_CANVAS = """([id, points]) => {
  const canvas = document.getElementById(id);
  const { left, top } = canvas.getBoundingClientRect();
  const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const at = (x, y) => 4 * (Math.floor(y - top) * width + Math.floor(x - left));
  return points.map(([x, y]) => [...data.subarray(at(x, y), at(x, y) + 4)]);
}"""


def scene():
    left, right = (disc(HEIGHT, WIDTH, centre[::-1], 35) for centre in (LEFT, RIGHT))
    return photo(left | right)


def colours(editor, canvas, points):
    return np.array(editor.page.evaluate(READ_CANVAS, [canvas, editor.on_screen(*points)]))


def in_mask(editor, *points):
    """Whether each point is left unshaded."""
    return (colours(editor, "mask", points)[:, 3] == 0).tolist()


def marks(editor, *points):
    """The label that each point is painted with."""
    red, green, _, alpha = colours(editor, "marks", points).T
    return np.where(alpha < 128, 0, np.where(green > red, 1, 2)).tolist()


def centres(step=1):
    return [(x + 0.5, y + 0.5) for y in range(0, HEIGHT, step) for x in range(0, WIDTH, step)]


READ_PICTURE = """() => {
  const { naturalWidth: width, naturalHeight: height } = picture;
  const context = new OffscreenCanvas(width, height).getContext("2d");
  context.drawImage(picture, 0, 0);
  return [height, width, [...context.getImageData(0, 0, width, height).data]];
}"""


def pixels(editor):
    """The red, green and blue of the picture that is shown."""
    editor.frame()
    height, width, values = editor.page.evaluate(READ_PICTURE)
    return np.reshape(values, (height, width, 4))[..., :3]
