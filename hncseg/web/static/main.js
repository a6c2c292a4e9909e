// Joins the parts. Each control changes the work, and each is shown the work when it has changed.

import * as api from "./api.js";
import { Edits } from "./controls/edits.js";
import { dismiss, tell, tellFailure } from "./controls/notice.js";
import { Picker } from "./controls/picker.js";
import { prompt } from "./controls/prompt.js";
import { Saving } from "./controls/saving.js";
import { listenForShortcuts } from "./controls/shortcuts.js";
import { Slider } from "./controls/slider.js";
import { $, ask } from "./dom.js";
import { coalesce } from "./model/coalesce.js";
import { Work } from "./model/work.js";
import { Stage, loadImages } from "./stage/stage.js";

const { pictures, betaRange } = await api.listPictures();
const picker = new Picker(pictures, go);
const saving = new Saving();
const stage = new Stage();
const controls = [picker, saving, prompt, new Edits(), new Slider(betaRange)];
let work = null;
let opening = false;
let frame = 0;

/** Controls follow at once, since the next key may need them; the stage waits for a frame. */
function render() {
  for (const control of controls) control.show(work);
  const progress = opening ? "opening" : (work?.progress ?? "failed");
  $("stage").dataset.progress = progress;
  $("stage").setAttribute("aria-busy", progress === "opening" || progress === "solving");
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(() => stage.show(work));
}

async function go(number) {
  if (await saving.mayLeave()) {
    picker.moveTo(number);
    open();
  }
  render();
}

function open() {
  work = null;
  opening = true;
  dismiss();
  stage.show(null);
  load();
}

const load = coalesce(
  async () => {
    const { number } = picker;
    const about = await api.describe(number);
    const images = await loadImages(number, about);
    if (number !== picker.number) return;
    opening = false;
    stage.open(about, images);
    begin(new Work(number, about, betaRange), about);
  },
  (error) => {
    opening = false;
    tellFailure(error);
    render();
  },
);

function begin(opened, { earlier, warning }) {
  work = opened;
  opened.addEventListener("error", ({ error }) => opened === work && tellFailure(error));
  opened.addEventListener("change", () => {
    if (opened.receipt) picker.markSaved(opened.number);
    render();
  });
  dismiss();
  if (warning) {
    tellFailure({ message: warning });
  } else if (earlier?.otherPicture) {
    const run = () => opened.commit(earlier.sketch);
    tell("The saved strokes were drawn on another picture of this name.", {
      label: "Use them",
      run,
    });
  }
  render();
}

stage.viewport.addEventListener("change", render);
addEventListener("input", ({ target }) => target.matches("[type=radio], #brush-size") && render());
$("help").onclick = () => ask($("help-dialog"));
listenForShortcuts();
open();
render();
