// A recorded game to step through, with its review if it has one.

import {
  button,
  counted,
  fill,
  h,
  iconButton,
  onKeys,
  PRIMARY,
  range,
  signed,
  withoutDoubleTaps,
} from "./dom.js";
import { frameAt } from "./frames.js";
import { graph } from "./graph.js";
import { card, folded, gridTable, ranking, scoreSheet, stage, totalsOf } from "./panels.js";
import { Retry } from "./retry.js";
import { smallTiles } from "./seats.js";
import { Table } from "./table.js";

/**
 * @typedef {object} ViewerOptions
 * @property {(mistake: Mistake) => unknown} [playOn] Starts a game from a mistake's position.
 * @property {Child} [extra] More to show beside the table.
 * @property {AbortSignal} [signal] Says when the viewer is gone.
 */

/** @type {Record<string, string>} */
const GRADE_MARKS = { slip: "?!", mistake: "?", blunder: "??" };

export class Viewer {
  #game;
  #options;
  #table;
  /** @type {{round: number, count: number}[]} Each moment, as a round and how many of its steps. */
  #moments;
  #at = 0;
  /** @type {Retry | null} */
  #retry = null;
  #panel = h("div", { class: "viewer-panel" });
  #scores = h("div");
  #yard = h("div");
  #ranking = h("div", { class: "ranking" });
  #lastChoice = h("div", { class: "card slim" }, folded("The last choice, ranked", this.#ranking));
  #slider;
  #graph;
  #browsing;

  /**
   * @param {RecordedGame} game
   * @param {ViewerOptions} [options]
   */
  constructor(game, options = {}) {
    this.#game = game;
    this.#options = options;
    this.#table = new Table(game.seating);
    this.#moments = game.scenes.flatMap(({ steps }, round) =>
      range(steps.length).map((k) => ({ round, count: k + 1 })),
    );
    const slide = () => this.#go(this.#slider.valueAsNumber);
    this.#slider = h("input", {
      type: "range",
      max: this.#moments.length - 1,
      "aria-label": "Step",
      input: slide,
    });
    this.#graph = game.review?.values.length ? this.#valueGraph(game.review) : null;
    this.#browsing = this.#controls();
    this.element = stage(this.#table.element, this.#panel, [
      game.review && this.#lastChoice,
      game.review && this.#summary(game.review),
      game.mistakes.length > 0 && this.#mistakeList(),
      game.review?.grids.map((grid) => card(grid.title, gridTable(grid))),
      options.extra,
      card("Scores", this.#scores, h("p", { class: "note" }, game.rules)),
      this.#yard,
    ]);
    const step = (/** @type {number} */ by) =>
      this.#retry ? this.#retry.lesson?.step(by) : this.#go(this.#at + by);
    const keys = {
      ArrowRight: () => step(1),
      ArrowLeft: () => step(-1),
      ArrowDown: () => this.#retry || this.#goToRoundEnd(1),
      ArrowUp: () => this.#retry || this.#goToRoundEnd(-1),
      Home: () => this.#go(0),
      End: () => this.#go(Infinity),
      m: () => this.#tryNextMistake(),
    };
    onKeys(keys, options.signal);
    this.#go(0);
  }

  /** @param {number} index */
  #go(index) {
    const { scenes, seating, outcome } = this.#game;
    const isAnimated = index === this.#at + 1 && !this.#retry;
    this.#retry = null;
    if (!this.#browsing.parentNode) fill(this.#panel, this.#browsing);
    this.#moveTo(index);
    const { round, count } = this.#moments[this.#at];
    const scene = scenes[round];
    const ending = count === scene.steps.length ? scene.ending : null;
    const totals = this.#showScores(ending ? round + 1 : round);
    const choice = this.#game.choices.findLast(
      (each) => this.#indexOf(each.round, each.after) <= this.#at,
    );
    const remark = choice?.round === round && choice.after === count ? choice.remark : undefined;
    const turn = scene.steps[count - 1].seat;
    this.#table.show(scene, count, { turn, totals, isAnimated, remark });
    this.#showRanking(choice);
    if (ending) {
      const points = ending.points.map((each, seat) => `${seating.names[seat]} ${each}`).join(", ");
      this.#table.say(
        (round === scenes.length - 1 && outcome) || `${ending.text} Points: ${points}.`,
      );
    }
    const { yard } = frameAt(scene, count);
    fill(
      this.#yard,
      Array.isArray(yard) && yard.length > 0 && card("The yard, in order", smallTiles(yard)),
    );
  }

  /** @param {JudgedChoice} [choice] */
  #showRanking(choice) {
    this.#lastChoice.hidden = false;
    if (!choice) {
      fill(this.#ranking, h("p", { class: "note" }, "Step forward to the first choice."));
      return;
    }
    const mistake = this.#game.mistakes.findIndex(({ title }) => title === choice.title);
    fill(
      this.#ranking,
      h("p", {}, `${choice.title}: ${choice.played}. ${choice.remark}`),
      mistake < 0 ? ranking(choice.moves) : button("Try it again first", () => this.#try(mistake)),
    );
  }

  /** @param {number} index */
  #moveTo(index) {
    this.#at = Math.max(0, Math.min(index, this.#moments.length - 1));
    this.#slider.value = String(this.#at);
    this.#graph?.pointAt(this.#across(this.#at));
  }

  /** @param {number} rounds How many have ended. */
  #showScores(rounds) {
    const { seating, scores } = this.#game;
    const rows = scores.slice(0, rounds);
    fill(
      this.#scores,
      scores.length ? scoreSheet(seating.names, rows) : h("p", {}, "None are known."),
    );
    return scores.length ? totalsOf(rows, seating.names.length) : undefined;
  }

  /** @param {1 | -1} direction */
  #goToRoundEnd(direction) {
    const ends = this.#game.scenes.map(({ steps }, round) => this.#indexOf(round, steps.length));
    const next = ends.find((index) => index > this.#at) ?? this.#at;
    this.#go(direction > 0 ? next : (ends.findLast((index) => index < this.#at) ?? 0));
  }

  /**
   * @param {number} round
   * @param {number} count
   */
  #indexOf(round, count) {
    return this.#moments.findIndex((moment) => moment.round === round) + count - 1;
  }

  /** @param {number} index */
  #across(index) {
    return index / Math.max(this.#moments.length - 1, 1);
  }

  #tryNextMistake() {
    const first = this.#retry ? this.#at + 1 : this.#at;
    const { mistakes } = this.#game;
    const next = mistakes.findIndex(({ round, step }) => this.#indexOf(round, step) >= first);
    if (mistakes.length) this.#try(Math.max(next, 0));
  }

  /** @param {number} number */
  #try(number) {
    const { mistakes, seating, scenes } = this.#game;
    const mistake = mistakes[number];
    const { playOn } = this.#options;
    this.#moveTo(this.#indexOf(mistake.round, mistake.step));
    this.#retry = new Retry(this.#table, mistake, seating.names, this.#showScores(mistake.round), {
      place: `Mistake ${number + 1} of ${mistakes.length}`,
      next: number + 1 < mistakes.length ? () => this.#try(number + 1) : null,
      close: () => this.#go(this.#at + 1),
      playOn: playOn && scenes[mistake.round].ending ? () => playOn(mistake) : null,
    });
    fill(this.#yard);
    this.#lastChoice.hidden = true;
    fill(this.#panel, this.#retry.element);
    this.#retry.start();
    window.scrollTo(0, 0);
  }

  #controls() {
    const { mistakes } = this.#game;
    return h(
      "div",
      { class: "browsing" },
      this.#graph?.element,
      h(
        "div",
        { class: "row stepper" },
        iconButton("first", "Previous round", () => this.#goToRoundEnd(-1)),
        iconButton("back", "Back", () => this.#go(this.#at - 1)),
        this.#slider,
        iconButton("forward", "Forward", () => this.#go(this.#at + 1)),
        iconButton("last", "End of the round", () => this.#goToRoundEnd(1)),
      ),
      mistakes.length > 0 &&
        withoutDoubleTaps(
          button("Try the next mistake again", () => this.#tryNextMistake(), PRIMARY),
        ),
      h(
        "p",
        { class: "note keys" },
        "← → step · ↑ ↓ round",
        mistakes.length > 0 && " · M next mistake",
      ),
    );
  }

  /** @param {Review} review */
  #valueGraph({ values }) {
    /** @type {[number, number][]} */
    const points = values.map(([round, count, value]) => [
      this.#across(this.#indexOf(round, count)),
      value,
    ]);
    const margins = points.map(([, value]) => value);
    const made = graph({
      label: `The margin to expect through the game, which ends at ${signed(margins.at(-1) ?? 0)}.`,
      points,
      top: 10 * Math.ceil(Math.max(1, ...margins) / 10),
      bottom: 10 * Math.floor(Math.min(-1, ...margins) / 10),
      format: signed,
      dividers: this.#game.scenes
        .slice(1)
        .map(({ round }) => this.#across(this.#indexOf(round, 1))),
      drops: this.#game.mistakes.map(({ round, step }) => {
        const at = values.findLastIndex((each) => each[0] === round && each[1] === step);
        return [points[at][0], margins[at], margins[at + 1]];
      }),
    });
    made.drawing.addEventListener("click", (event) => {
      const { left, width } = made.drawing.getBoundingClientRect();
      this.#go(Math.round(((event.x - left) / width) * (this.#moments.length - 1)));
    });
    made.element.append(
      h("p", { class: "note" }, "The lead to expect, in points. Dots are mistakes."),
    );
    return made;
  }

  /** @param {Review} review */
  #summary({ verdict, split }) {
    const [margin, deal, choices] = split.map(Math.round);
    const parts = {
      "The deal": deal,
      Choices: choices,
      Luck: margin - deal - choices,
      "In all": margin,
    };
    const figures = Object.entries(parts).map(([name, value]) =>
      h("div", {}, h("dt", {}, name), h("dd", {}, signed(value))),
    );
    return card("Luck and skill", h("dl", { class: "figures" }, figures), h("p", {}, verdict));
  }

  #mistakeList() {
    const { mistakes, seating, review } = this.#game;
    const items = mistakes.map(({ title, grade, cost, scene }, number) => {
      const who = review ? "" : `${seating.names[scene.seat ?? 0]}, `;
      const label = [
        h("span", { class: `grade ${grade}`, "aria-hidden": true }, GRADE_MARKS[grade]),
        h(
          "span",
          {},
          h("b", {}, `${title}: ${grade}`),
          h("small", {}, `${who}${scene.title}, cost ${cost}`),
        ),
      ];
      return h(
        "li",
        {},
        button(label, () => this.#try(number), { class: "item" }),
      );
    });
    const [first, rest] = [items.slice(0, 5), items.slice(5)];
    return card(
      counted(mistakes.length, "mistake"),
      h("ul", { class: "items mistakes" }, first),
      rest.length > 0 && folded(`${rest.length} more`, h("ul", { class: "items mistakes" }, rest)),
    );
  }
}
