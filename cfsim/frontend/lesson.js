// Why a move is best: the reason, a typical deal to step through both ways, and every move ranked.

import { button, classes, fill, h, icon, iconButton } from "./dom.js";
import { folded, ranking } from "./panels.js";
import { isSameMove } from "./table.js";

/**
 * @param {Answer} answer
 * @param {Move} move
 */
export function rankedAs(answer, move) {
  return answer.moves.find((each) => isSameMove(each, move)) ?? answer.moves[0];
}

/**
 * @param {boolean | null} isRight Null if it is neither praise nor blame.
 * @param {string} text
 */
export function verdict(isRight, text) {
  const kind = classes("verdict", isRight === true && "right", isRight === false && "wrong");
  return h("h2", { class: kind }, isRight !== null && icon(isRight ? "check" : "cross"), text);
}

/**
 * @param {Answer} answer
 * @param {RankedMove} move
 */
export function praise(answer, move) {
  const [best] = answer.moves;
  if (move === best) return verdict(true, `Yes, ${move.label} is best.`);
  return verdict(true, `Yes, ${move.label} is as good as ${best.label}.`);
}

export class Lesson {
  #controls = h("div", { class: "lines-controls" });
  #table;
  #answer;
  #names;
  #line = -1;
  #count = 0;

  /**
   * @param {import("./table.js").Table} table
   * @param {Answer} answer
   * @param {string[]} names
   */
  constructor(table, answer, names) {
    this.#table = table;
    this.#answer = answer;
    this.#names = names;
    this.element = h(
      "div",
      { class: "lesson" },
      h("p", { class: "reason" }, answer.reason),
      this.#controls,
      folded("All the moves", ranking(answer.moves)),
    );
    this.#showControls();
  }

  /** @param {number} steps How far to go in the typical deal, which may be backwards. */
  step(steps) {
    if (this.#line < 0) this.#go(0, 1);
    else this.#go(this.#line, this.#count + steps, steps === 1);
  }

  /**
   * @param {number} line
   * @param {number} count
   */
  #go(line, count, isAnimated = false) {
    const { scene } = this.#answer.lines[line];
    this.#line = line;
    this.#count = Math.max(0, Math.min(count, scene.steps.length));
    this.#table.show(scene, this.#count, { turn: scene.steps[this.#count - 1]?.seat, isAnimated });
    if (!this.#count) this.#table.say("The others' tiles are a guess that fits what was known.");
    if (this.#count === scene.steps.length && scene.ending) {
      const points = scene.ending.points.map((each, seat) => `${this.#names[seat]} ${each}`);
      this.#table.say(`${scene.ending.text} Points: ${points.join(", ")}.`);
    }
    this.#showControls();
  }

  #showControls() {
    const { lines } = this.#answer;
    const length = lines[this.#line]?.scene.steps.length ?? 0;
    const tabs = lines.map(({ label }, line) =>
      button(`After ${label}`, () => this.#go(line, 1), { "aria-pressed": line === this.#line }),
    );
    fill(
      this.#controls,
      h("p", { class: "note" }, "See a typical deal played on:"),
      h("div", { class: "segments" }, tabs),
      this.#line >= 0 &&
        h(
          "div",
          { class: "row stepper" },
          iconButton("back", "Back", () => this.step(-1)),
          iconButton("forward", "Forward", () => this.step(1)),
          iconButton("last", "To the end of the round", () => this.step(length)),
          h("span", { class: "note" }, `${this.#count} of ${length}`),
        ),
    );
    if (this.#line >= 0) this.#controls.scrollIntoView({ block: "nearest" });
  }
}
