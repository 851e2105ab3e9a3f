// The table: the players, the laid tiles and the nearest hand. It knows no rule. It is told where
// tiles lie and which moves are legal, and it reports the move that the user chooses.

import { Board } from "./board.js";
import { middleOf } from "./camera.js";
import { button, counted, fill, focus, h, range, swallow } from "./dom.js";
import { frameAt, sizeOf, tilesIn } from "./frames.js";
import { Hand } from "./hand.js";
import { drewOnNote, seatCard, unseenDoubles } from "./seats.js";

/**
 * @typedef {object} Showing
 * @property {number | null} [turn] The seat to highlight.
 * @property {number[]} [totals]
 * @property {boolean} [isAnimated] Whether the last step's tile flies in.
 * @property {string} [remark] On the last step.
 */

export class Table {
  #seating;
  #seats = h("ul", { class: "seats", "aria-label": "The other players, in order of play" });
  #facts = h("div", { class: "facts" });
  #message = h("span", { role: "status" });
  #options = h("span", { class: "options" });
  #own = h("div", { class: "own" });
  #board = new Board((end) => this.#tapTable(end));
  #hand = new Hand({
    tapped: (tile, byKeyboard) => this.#tapTile(tile, byKeyboard),
    dragged: (tile, at) => {
      if (tile !== this.#selected) this.#select(tile);
      this.#board.aimAt(this.#board.endNear(at));
    },
    dropped: (at) => {
      const end = this.#board.endNear(at);
      if (end !== null) this.#playOn(end, at);
    },
  });
  /** @type {{scene: Scene, count: number, showing: Showing} | null} */
  #shown = null;
  /** @type {{choice: Choice, prompt: string, onMove: (move: ChosenMove) => void} | null} */
  #question = null;
  /** @type {TileName | null} */
  #selected = null;
  /** @type {LegalMove[]} */
  #offered = [];

  /** @param {Seating} seating */
  constructor(seating) {
    this.#seating = seating;
    this.element = h(
      "section",
      { class: "table", "aria-label": "The game" },
      this.#seats,
      this.#facts,
      this.#board.element,
      h("div", { class: "prompt" }, this.#message, this.#options),
      this.#hand.element,
      this.#own,
    );
    this.element.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || !this.#selected) return;
      focus(this.#hand.elementOf(this.#selected));
      this.#select(null);
    });
    /** @param {KeyboardEvent} event A key that is held down must not play tile after tile. */
    const ignoreHeldEnter = (event) => event.repeat && event.key === "Enter" && swallow(event);
    this.element.addEventListener("keydown", ignoreHeldEnter, { capture: true });
  }

  /**
   * Show a scene after `count` of its steps. Any question is withdrawn.
   * @param {Scene} scene
   * @param {number} count
   * @param {Showing} [showing]
   * @param {import("./camera.js").Point} [origin] Where the last tile flies in from.
   */
  show(scene, count, showing = {}, origin = undefined) {
    const { turn = null, totals, isAnimated, remark } = showing;
    const { names, highest } = this.#seating;
    const own = scene.seat ?? this.#seating.seat;
    const frame = frameAt(scene, count);
    const steps = scene.steps.slice(0, count);
    const last = steps.at(-1);
    const others = range(names.length - 1).map((k) => (own + k + 1) % names.length);
    if (isAnimated && last?.action === "play") {
      const source = this.#seats.children[others.indexOf(last.seat ?? own)];
      origin ??= middleOf(source ?? this.#hand.elementOf(last.tile ?? "") ?? this.#hand.element);
    }
    this.#withdrawQuestion();
    this.#shown = { scene, count, showing };

    fill(
      this.#seats,
      others.map((seat) => seatCard(this.#seating, frame, seat, seat === turn, totals?.[seat])),
    );
    const laid = scene.tiles.slice(0, frame.laid);
    const ends = new Map(frame.openEnds.map((index) => [index, scene.ends[index]]));
    fill(
      this.#facts,
      h("span", {}, h("b", {}, scene.title), ` · yard ${sizeOf(frame.yard)}`),
      unseenDoubles(highest, laid, frame.hands[own]),
    );
    const drawn = frame.lastTurns[own].flatMap(({ action, tile }) =>
      action === "draw" && tile ? [tile] : [],
    );
    const label = names[own] === "You" ? "Your hand" : `The hand of ${names[own]}`;
    this.#hand.show(label, tilesIn(frame.hands[own]), drawn, sizeOf(scene.start.hands[own]));
    const about = [
      counted(sizeOf(frame.hands[own]), "tile"),
      totals && counted(totals[own], "point"),
    ];
    fill(
      this.#own,
      h("b", {}, names[own]),
      h("span", {}, about.filter(Boolean).join(" · ")),
      drewOnNote(frame.drewOn[own]),
    );
    const sinceOwnMove = steps.slice(steps.findLastIndex((step) => step.seat === own) + 1);
    const recent = sinceOwnMove.filter((step) => step.action === "play").length;
    this.#board.show(laid, ends, recent, origin);
    this.say(
      [last?.text && `${last.text}.`, remark ?? this.#footWords()].filter(Boolean).join(" "),
    );
  }

  /** @param {string} text */
  say(text) {
    if (this.#message.textContent !== text) this.#message.textContent = text;
  }

  /**
   * Let the user choose a move. The tile is laid at once, and then `onMove` is told.
   * @param {Choice} choice
   * @param {string} lead The start of the prompt, such as "Your turn."
   * @param {(move: ChosenMove) => void} onMove
   */
  ask(choice, lead, onMove) {
    this.#question = { choice, prompt: `${lead} ${this.#footWords() || "Choose a tile."}`, onMove };
    this.#select(null);
    if (document.activeElement === document.body || this.element.contains(document.activeElement)) {
      this.focusHand();
    }
  }

  focusHand() {
    focus(this.#hand.element.querySelector(".playable"));
  }

  /**
   * Pick a move's tile up, and mark only that move's ends.
   * @param {Move} move
   */
  suggest({ tile, on }) {
    this.#select(this.#movesOf(tile).length ? tile : null, on);
    focus(this.#hand.elementOf(tile) ?? this.#options.firstElementChild);
  }

  /**
   * Show a legal move as if it had been played.
   * @param {Choice} choice
   * @param {Move & {end?: number | null}} move
   * @param {import("./camera.js").Point} [origin]
   */
  lay(choice, move, origin) {
    const { places = [] } = choice.moves.find((each) => isSameMove(each, move)) ?? {};
    const place = places.find(({ end }) => end === move.end) ?? places.at(0);
    if (!place || !this.#shown) return;
    const { scene, count, showing } = this.#shown;
    const { laid } = frameAt(scene, count);
    const seat = scene.seat ?? this.#seating.seat;
    /** @type {Step} */
    const step = { seat, action: "play", tile: move.tile, text: `${move.tile} on ${move.on}` };
    /** @type {End[]} */
    const ends = scene.ends.map((end, index) =>
      index === place.end ? /** @type {End} */ (end.with(5, laid)) : end,
    );
    const tiles = [...scene.tiles.slice(0, laid), place.tile];
    const after = {
      ...scene,
      tiles,
      ends,
      steps: [...scene.steps.slice(0, count), step],
      ending: null,
    };
    this.show(after, count + 1, { ...showing, turn: null, isAnimated: true }, origin);
  }

  #footWords() {
    if (!this.#shown) return "";
    const { scene, count } = this.#shown;
    const open = frameAt(scene, count).openEnds.map((index) => scene.ends[index]);
    const toes = open.filter(([, , , , , , isToe]) => isToe).map(([number]) => number);
    return toes.length ? `${toes[0]}-${toes[0]} needs ${toes.length} more.` : "";
  }

  #withdrawQuestion() {
    const controls = [this.#options, this.#board.element.firstElementChild];
    if (controls.some((each) => each?.contains(document.activeElement))) focus(this.#hand.element);
    this.#question = null;
    this.#selected = null;
    this.#offered = [];
    this.#options.replaceChildren();
  }

  /** @param {TileName | null} tile */
  #movesOf(tile) {
    return this.#question?.choice.moves.filter((move) => move.tile === tile) ?? [];
  }

  /**
   * @param {TileName | null} tile
   * @param {number | null} [onlyOn]
   */
  #select(tile, onlyOn = null) {
    if (!this.#question) return;
    const { choice, prompt } = this.#question;
    this.#selected = tile;
    this.#offered = this.#movesOf(tile).filter(({ on }) => onlyOn === null || on === onlyOn);
    this.#hand.offer(
      choice.moves.map((move) => move.tile),
      tile,
    );
    const labels = new Map();
    for (const { on, places } of this.#offered) {
      places.forEach(({ end }, index) => {
        const which = places.length > 1 ? `, end ${index + 1} of ${places.length}` : "";
        labels.set(end, `Play ${tile} on ${on}${which}`);
      });
    }
    this.#board.offer(labels);
    this.say(tile ? `${tile}: choose an end.` : prompt);
    const shortcuts = this.#offered.map(({ on, places }) =>
      button(`Play on ${on}`, () => this.#playOn(places[0].end)),
    );
    const keep = () => this.#answer({ tile: "keep", on: null, end: null });
    fill(this.#options, shortcuts, choice.canKeep && !tile && button("Keep the tile", keep));
  }

  /**
   * @param {TileName} tile
   * @param {boolean} byKeyboard
   */
  #tapTile(tile, byKeyboard) {
    if (!this.#question) return;
    if (!this.#movesOf(tile).length) {
      this.#select(null);
      this.say(`${tile} does not fit. ${this.#footWords()}`);
      return;
    }
    if (tile !== this.#selected) this.#select(tile);
    else if (!byKeyboard) this.#select(null);
    if (byKeyboard) this.#board.focusEnd(0);
  }

  /** @param {number | null} end */
  #tapTable(end) {
    if (end !== null) this.#playOn(end);
    else if (this.#selected) this.#select(null);
  }

  /**
   * @param {number} end
   * @param {import("./camera.js").Point} [origin]
   */
  #playOn(end, origin) {
    const move = this.#offered.find(({ places }) => places.some((place) => place.end === end));
    if (move) this.#answer({ tile: move.tile, on: move.on, end }, origin);
  }

  /**
   * @param {ChosenMove} move
   * @param {import("./camera.js").Point} [origin]
   */
  #answer(move, origin) {
    if (!this.#question || !this.#shown) return;
    const { choice, onMove } = this.#question;
    if (move.tile === "keep") {
      this.show(this.#shown.scene, this.#shown.count, this.#shown.showing);
      this.say("You keep the tile.");
    } else this.lay(choice, move, origin);
    onMove(move);
  }
}

/**
 * @param {Move} a
 * @param {Move} b
 */
export function isSameMove(a, b) {
  return a.tile === b.tile && a.on === b.on;
}
