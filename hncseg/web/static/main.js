// Joins the parts. Each control changes the work, and each is shown the work when it has changed.

import * as api from "./api.js";
import { Display } from "./controls/display.js";
import { Edits } from "./controls/edits.js";
import { tellFailure, withdraw, withdrawAll } from "./controls/notices.js";
import { Objects } from "./controls/objects.js";
import { Picker } from "./controls/picker.js";
import { Prompt } from "./controls/prompt.js";
import { Saving } from "./controls/saving.js";
import { listenForShortcuts } from "./controls/shortcuts.js";
import { Slider } from "./controls/slider.js";
import { Tidings } from "./controls/tidings.js";
import { $, ask, chosen } from "./dom.js";
import { coalesce } from "./model/coalesce.js";
import { Work } from "./model/work.js";
import { Stage } from "./stage/stage.js";

const LOOK_MS = 1000; // between looks at the disk

const folder = await api.describeFolder();
const picker = new Picker(folder, go);
const saving = new Saving(folder, () => picker.step(1));
const prompt = new Prompt();
const stage = new Stage();
const controls = [
  ...[picker, saving, new Tidings(reopen), new Edits(), new Slider(folder.betaRange)],
  ...[new Objects(), new Display(go)],
];
let work = null;
let wish = null; // {address, closed}: the picture to open, until it is open or has failed
let last = null; // the work that was open last
let frame = 0;

/** Controls follow at once, since the next key may need them; the stage waits for a frame. */
function render() {
  work?.images.update(chosen("view"));
  for (const control of controls) control.show(work);
  const progress = wish ? "opening" : (work?.answers.progress ?? "failed");
  $("stage").dataset.progress = progress;
  prompt.show(work, progress);
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(() => stage.show(work));
}

async function go(address) {
  stage.finishGesture();
  if (await saving.mayLeave()) open(address);
  render();
}

function reopen() {
  stage.finishGesture();
  open(picker.address);
  render();
}

function open(address) {
  wish = { address, closed: work?.close() ?? wish?.closed };
  [last, work] = [work ?? last, null];
  picker.moveTo(address);
  withdrawAll();
  stage.show(null);
  load();
}

/** Each step checks that its wish is still the latest, and a wish is granted only once. */
const load = coalesce(async () => {
  const own = wish;
  if (!own) return;
  try {
    await own.closed;
    const about = await api.describe(own.address);
    if (own !== wish) return;
    const link = new api.Link(own.address.number, about);
    const opened = new Work(folder, link, about, carriedTo(link.address));
    await opened.images.update();
    if (own !== wish) return void (await opened.close());
    [work, wish] = [opened, null];
    work.addEventListener("change", () => opened === work && render());
    picker.moveTo(link.address);
    stage.open(work, last?.link.address.number === link.address.number);
  } catch (error) {
    if (own !== wish || error instanceof api.Silence) return;
    wish = null;
    tellFailure("open", error);
  }
  render();
});

function carriedTo({ number }) {
  const { name, colour } = last?.object ?? {};
  const contrast = last?.link.address.number === number ? last.images.contrast : null;
  return { like: name && { name, colour }, contrast };
}

/** Find out what has changed behind the page's back, or whether the server is there again. */
function look() {
  if (document.hidden || work?.preview) return;
  if (work) work.keeping.look();
  else if (api.connection.isLost) api.activity().catch(() => {});
}

api.connection.addEventListener("lost", render);
api.connection.addEventListener("found", () => {
  withdraw("connection");
  if (work) work.retry();
  else load();
  render();
});
setInterval(look, LOOK_MS);
for (const type of ["online", "focus"]) addEventListener(type, look);
stage.viewport.addEventListener("change", render);
addEventListener("input", ({ target }) => target.matches(".switch, #brush-size") && render());
$("help").onclick = () => ask($("help-dialog"));
listenForShortcuts();
open(await picker.first());
render();
