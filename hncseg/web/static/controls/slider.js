// The controls that choose β: a slider, a number, and steps of one breakpoint.

import { painter } from "../canvas.js";
import { clamp } from "../clamp.js";
import { $, setText, setValue } from "../dom.js";
import { drawChart } from "./chart.js";

const DETENT = 0.006; // of the slider's length, within which it snaps to the default
const DECIMALS = 3;
const STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };
const LONG_STEP = 10; // breakpoints, with Shift

export class Slider {
  #work = null;
  #paint = painter($("chart"), drawChart);

  constructor([low, high]) {
    const [slider, number] = [$("slider"), $("beta")];
    for (const input of [slider, number]) Object.assign(input, { min: low, max: high, value: 0 });

    slider.oninput = () => {
      const beta = Number(slider.valueAsNumber.toFixed(DECIMALS));
      const snapped = Math.abs(beta) < DETENT * (high - low) ? 0 : beta;
      this.#work.show(this.#work.with({ beta: snapped }));
    };
    slider.onchange = slider.onpointerup = () => this.#choose(this.#work.object.beta);
    slider.onkeydown = (event) => {
      if (!(event.key in STEPS)) return;
      event.preventDefault();
      this.#step(STEPS[event.key] * (event.shiftKey ? LONG_STEP : 1));
    };
    number.oninput = () =>
      number.value && this.#choose(clamp(number.valueAsNumber, low, high), "β");
    number.onblur = () => this.show(this.#work);
    number.addEventListener("keydown", ({ key }) => key === "Enter" && number.blur());
    $("shrink").onclick = () => this.#step(-1);
    $("grow").onclick = () => this.#step(1);
    $("reset").onclick = () => this.#choose(0);
  }

  show(work) {
    this.#work = work;
    const [chain, beta] = [work?.answers.chain, work?.object?.beta ?? 0];
    for (const id of ["slider", "beta", "shrink", "grow", "reset"]) $(id).disabled = !chain;
    $("slider").value = beta;
    setValue($("beta"), beta);
    setText($("place"), chain ? place(chain, beta) : "");
    $("slider").setAttribute("aria-valuetext", `β ${beta}, ${$("place").textContent}`);
    this.#paint(chain, beta);
  }

  #choose(beta, kind) {
    const work = this.#work;
    const before = work.sketch.objects.find(({ label }) => label === work.object.label);
    if (beta === before.beta) work.show(null);
    else work.commit(work.with({ beta }), kind);
  }

  #step(count) {
    const { chain } = this.#work.answers;
    const passed = clamp(chain.passed(this.#work.object.beta) + count, 0, chain.breakpoints.length);
    this.#choose(chain.betaAfter(passed), "β");
  }
}

function place(chain, beta) {
  const passed = chain.passed(beta);
  const percent = (100 * chain.shares[passed]).toFixed(1);
  return `Breakpoint ${passed} of ${chain.breakpoints.length} · area ${percent}%`;
}
