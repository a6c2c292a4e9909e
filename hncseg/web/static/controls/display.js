// Which page and channel of the file is worked on, and with what contrast it is shown.

import { clamp } from "../clamp.js";
import { $, setText, setValue } from "../dom.js";
import { viewOf } from "../model/sketch.js";

const ENDS = ["black", "white"];
const USUAL_PLACE = 0.6; // of the automatic white on its slider at least, however bright a speck is
const WIDE = matchMedia("(width > 900px)"); // as in narrow.css
const LISTED_PAGES = 12;
const WHOLE = { channels: [], stain: null };

export class Display {
  #work = null;
  #stack = null; // the last stack's {number, page, pages}, to go on from while a page opens
  #number = null;
  #views = [];
  #go;

  constructor(go) {
    this.#go = go;
    $("page").onchange = () => this.#turnTo($("page").valueAsNumber || 0);
    $("page-slider").oninput = () => this.#turnTo($("page-slider").valueAsNumber);
    $("page-back").onclick = () => this.#turnTo(this.#stack.page - 1);
    $("page-on").onclick = () => this.#turnTo(this.#stack.page + 1);
    $("channel").onchange = () => {
      const { channels, stain } = this.#views[$("channel").selectedIndex];
      this.#work.commit({ ...this.#work.sketch, channels, stain });
    };
    for (const end of ENDS) {
      const [number, slider] = [$(end), $(`${end}-slider`)];
      number.oninput = () => number.value && this.#set(end, number.valueAsNumber);
      slider.oninput = () => this.#set(end, this.#scale().valueAt(slider.valueAsNumber));
    }
    $("auto").onclick = () => (this.#work.images.contrast = null);
  }

  show(work) {
    if (work && work !== this.#work) this.#begin(work);
    this.#work = work;
    $("channel").disabled = $("contrast").disabled = !work?.images.picture.value;
    if (!work) return;
    const { link, sketch, images } = work;
    if (this.#stack) {
      this.#stack.page = link.address.page;
      for (const id of ["page", "page-slider"]) setValue($(id), link.address.page);
    }
    this.#listViews(work.about.views, sketch);
    $("auto").disabled = !images.contrast;
    for (const end of images.picture.value ? ENDS : []) {
      const value = (images.contrast ?? images.picture.value.contrast)[end];
      setValue($(end), Number(value.toPrecision(5)));
      $(`${end}-slider`).value = this.#scale().placeOf(value);
    }
  }

  #begin({ link, about: { pages, pagesWithWork }, images }) {
    const isDeep = images.picture.value?.contrast.high !== 255;
    if (link.address.number !== this.#number && (pages > 1 || (isDeep && WIDE.matches)))
      $("display").open = true;
    this.#number = link.address.number;
    this.#stack = pages > 1 ? { ...link.address, pages } : null;
    $("pages").hidden = !this.#stack;
    $("page").max = $("page-slider").max = pages - 1;
    const more = pagesWithWork.length > LISTED_PAGES ? "…" : "";
    const worked = pagesWithWork.slice(0, LISTED_PAGES).join(", ") + more;
    setText($("page-note"), `0 to ${pages - 1}${worked && `; work on ${worked}`}`);
  }

  #turnTo(wanted) {
    const { number, pages, page } = this.#stack;
    this.#stack.page = clamp(Math.round(wanted), 0, pages - 1);
    if (this.#stack.page !== page) this.#go({ number, page: this.#stack.page });
  }

  #listViews(offered, { channels, stain }) {
    const views = [{ title: "All channels" }, ...offered].map((view) => ({ ...WHOLE, ...view }));
    const isOwn = (view) => viewOf(view) === viewOf({ channels, stain });
    if (!views.some(isOwn)) views.push({ title: channels.join(" + "), channels, stain });
    if (JSON.stringify(views) !== JSON.stringify(this.#views)) {
      $("channel").replaceChildren(...views.map(({ title }) => new Option(title)));
    }
    this.#views = views;
    $("channel").selectedIndex = views.findIndex(isOwn);
    $("channel").hidden = views.length === 1;
  }

  #set(end, value) {
    const { images } = this.#work;
    const { black, white } = images.contrast ?? images.picture.value.contrast;
    images.contrast = { black, white, [end]: value };
  }

  /** A power scale between the picture's extremes. */
  #scale() {
    const { low, high, white } = this.#work.images.picture.value.contrast;
    const range = high - low || 1;
    const power = clamp(Math.log((white - low) / range) / Math.log(USUAL_PLACE) || 1, 1, 20);
    return {
      valueAt: (place) => low + range * place ** power,
      placeOf: (value) => clamp((value - low) / range, 0, 1) ** (1 / power),
    };
  }
}
