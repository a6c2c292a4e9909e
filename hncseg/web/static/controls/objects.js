// The list of objects or classes, and the name, colour and box of the one that is selected.

import { $, element, setText, setValue } from "../dom.js";
import { withoutObject } from "../model/sketch.js";

export class Objects {
  #work = null;
  #listed = null;
  #offered = null;

  constructor() {
    $("objects").onchange = ({ target }) => this.#work.select(Number(target.value));
    $("add").onclick = () => {
      this.#work.add();
      document.querySelector("[name=tool][value=object]").click();
    };
    $("earlier").onclick = () => this.#step(-1);
    $("later").onclick = () => this.#step(1);
    $("delete").onclick = () => this.#delete();
    $("unbox").onclick = () => this.#change({ box: null });
    $("colour").oninput = () => this.#change({ colour: $("colour").value }, "colour");
    $("name").oninput = () => this.#rename($("name").value, "name");
    $("name").onfocus = () => $("name").select();
    $("name").onclick = ({ isTrusted }) => isTrusted || $("name").focus(); // by its shortcut
    $("name").onkeydown = ({ key }) => {
      if (key === "Enter" || key === "Escape") $("stage").focus();
    };
    $("name").onblur = () => this.show(this.#work);
  }

  show(work) {
    this.#work = work;
    const { object, sketch, folder, about } = work ?? {};
    const count = sketch?.objects.length ?? 0;
    const isClasses = folder?.mode === "classes";
    for (const id of ["name", "colour"]) $(id).disabled = !object;
    $("earlier").disabled = $("later").disabled = count < 2;
    $("add").disabled = !work || count >= folder.highestLabel - !isClasses;
    $("delete").disabled =
      !object || about.taught.includes(object.label) || (isClasses && count < 3);
    $("unbox").hidden = !object?.box;
    $("name").placeholder = object ? this.#title({ ...object, name: "" }) : "";
    $("name").maxLength = folder?.longestName ?? 1;
    setValue($("name"), object?.name ?? "");
    setValue($("colour"), object?.colour ?? "#000000");
    document.body.style.setProperty("--object", object?.colour ?? null);
    this.#list(sketch?.objects ?? [], object);
    this.#offer(work && !isClasses ? this.#known() : new Map());
  }

  /** Rows are kept, so that the focus stays where it is. */
  #list(objects, selected) {
    const rows = $("objects").children;
    while (rows.length > objects.length) rows[rows.length - 1].remove();
    while (rows.length < objects.length) {
      const input = element("input", { type: "radio", name: "object" });
      $("objects").append(element("label", {}, input, element("i"), element("span")));
    }
    objects.forEach((object, k) => {
      const [input, swatch, title] = rows[k].children;
      Object.assign(input, { value: object.label, checked: object.label === selected.label });
      swatch.style.background = object.colour;
      setText(swatch, `${this.#numberOf(object)}`);
      setText(title, this.#title(object));
      if (input.checked && this.#listed !== object.label)
        rows[k].scrollIntoView({ block: "nearest" });
    });
    this.#listed = selected?.label;
  }

  #offer(known) {
    const offered = JSON.stringify([...known]);
    if (offered === this.#offered) return;
    this.#offered = offered;
    const chips = [...known].map(([name, colour]) => {
      const chip = element("button", { type: "button", onclick: () => this.#rename(name) }, name);
      chip.style.borderColor = colour ?? "";
      return chip;
    });
    $("names").replaceChildren(...chips);
    $("known-names").replaceChildren(...known.keys().map((name) => new Option(name)));
  }

  /** The colour of each name in the folder and on the other objects of this picture. */
  #known() {
    const { about, sketch, object } = this.#work;
    const others = sketch.objects.filter(({ name, label }) => name && label !== object.label);
    const names = [...about.names, ...others.map(({ name, colour }) => [name, colour])];
    return new Map(names.sort(([a], [b]) => a.localeCompare(b)));
  }

  /** A name has one colour throughout a folder, and a new name gets one that is free. */
  #rename(name, kind) {
    const { folder } = this.#work;
    if (!this.#work.object) this.#work.add();
    const known = folder.mode === "classes" ? new Map() : this.#known();
    const [own, taken] = [this.#work.object.colour, new Set(known.values())];
    const free = [own, ...folder.colours.toSpliced(1, 1)].find((each) => !taken.has(each));
    this.#change({ name, colour: known.get(name) ?? free ?? own }, kind);
  }

  #change(change, kind) {
    this.#work.commit(this.#work.with(change), kind);
  }

  #delete() {
    const { sketch, object } = this.#work;
    this.#step(sketch.objects.at(-1) === object ? -1 : 1);
    this.#work.commit(withoutObject(sketch, object.label));
  }

  #step(by) {
    const { sketch, object } = this.#work;
    const place = sketch.objects.findIndex(({ label }) => label === object.label);
    this.#work.select(sketch.objects.at((place + by) % sketch.objects.length).label);
  }

  /** The number that it has in the saved labels. */
  #numberOf({ label }) {
    const { folder, sketch } = this.#work;
    if (folder.mode === "classes") return label;
    return sketch.objects.findIndex((object) => object.label === label) + 1;
  }

  #title(object) {
    const kind = this.#work.folder.mode === "classes" ? "Class" : "Object";
    return object.name || `${kind} ${this.#numberOf(object)}`;
  }
}
