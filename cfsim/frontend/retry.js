// One mistake of a review. The user tries again before being shown the answer.

import { button, fill, focus, h, iconButton, PRIMARY } from "./dom.js";
import { Lesson, praise, rankedAs, verdict } from "./lesson.js";
import { coachPanel } from "./panels.js";
import { isSameMove } from "./table.js";

/**
 * @typedef {object} Exits
 * @property {string} place Such as "Mistake 2 of 7".
 * @property {(() => void) | null} next
 * @property {() => void} close
 * @property {(() => unknown) | null} playOn
 */

export class Retry {
  #panel = coachPanel("This mistake");
  element = h("div", { class: "retry" }, this.#panel.text, this.#panel.buttons);
  /** @type {Lesson | null} */
  lesson = null;
  #table;
  #mistake;
  #names;
  #totals;
  #exits;

  /**
   * @param {import("./table.js").Table} table
   * @param {Mistake} mistake
   * @param {string[]} names
   * @param {number[] | undefined} totals
   * @param {Exits} exits
   */
  constructor(table, mistake, names, totals, exits) {
    this.#table = table;
    this.#mistake = mistake;
    this.#names = names;
    this.#totals = totals;
    this.#exits = exits;
  }

  start() {
    const { title, grade, played, cost, scene } = this.#mistake;
    const who = this.#names[scene.seat ?? 0];
    const deed = played.tile === "keep" ? "kept the drawn tile" : `played ${played.label}`;
    this.#ask(
      verdict(null, `${title} was a ${grade}`),
      h("p", {}, `${who} ${deed}, which cost ${cost}.`),
    );
  }

  /** @param {Child[]} text */
  #ask(...text) {
    const { scene, choice } = this.#mistake;
    this.#write(text, [button("Show the answer", () => this.#reveal()), this.#closeButton()]);
    this.#table.show(scene, 0, { totals: this.#totals });
    this.#table.ask(choice, "Find a better move.", (move) => this.#judge(move));
    this.#table.focusHand();
  }

  /** @param {ChosenMove} move */
  #judge(move) {
    const { answer, played } = this.#mistake;
    const tried = rankedAs(answer, move);
    if (tried.isRight) {
      this.#explain(praise(answer, tried));
      return;
    }
    const why = isSameMove(move, played)
      ? "That is the move that was played."
      : `It costs ${tried.cost}.`;
    this.#ask(verdict(false, `Not ${tried.label}`), h("p", {}, `${why} Try again.`));
  }

  #reveal() {
    const { scene, choice, answer } = this.#mistake;
    this.#table.show(scene, 0, { totals: this.#totals });
    this.#table.lay(choice, answer.moves[0]);
    this.#explain(verdict(null, `Best is ${answer.moves[0].label}.`));
  }

  /** @param {Child} heading */
  #explain(heading) {
    const { next, close, playOn } = this.#exits;
    this.lesson = new Lesson(this.#table, this.#mistake.answer, this.#names);
    const onward = button(next ? "Next mistake" : "Finish", next ?? close, PRIMARY);
    this.#write(
      [heading, this.lesson.element],
      [onward, playOn && button("Play from here", playOn), next && this.#closeButton()],
    );
    focus(onward);
  }

  #closeButton() {
    return iconButton("cross", "Back to the game", this.#exits.close);
  }

  /**
   * @param {Child} text
   * @param {Child} buttons
   */
  #write(text, buttons) {
    fill(this.#panel.text, h("p", { class: "eyebrow" }, this.#exits.place), text);
    fill(this.#panel.buttons, buttons);
  }
}
