// The nearest player's tiles, which can be tapped, dragged, or chosen with the keyboard.

import { ARROWS } from "./board.js";
import { distance } from "./camera.js";
import { classes, fill, focus, h } from "./dom.js";
import { sorted, standingTile } from "./tiles.js";

/**
 * @typedef {object} HandListener
 * @property {(tile: TileName, byKeyboard: boolean) => void} tapped
 * @property {(tile: TileName, at: PointerEvent) => void} dragged
 * @property {(at: PointerEvent) => void} dropped
 */

const DRAG_START = 8; // pixels
const MOST_IN_A_ROW = 11; // on a phone

export class Hand {
  element = h("div", { class: "hand", role: "group" });
  /** @type {Map<TileName, HTMLElement>} */
  #buttons = new Map();
  #listener;
  #wasDragged = false;

  /** @param {HandListener} listener */
  constructor(listener) {
    this.#listener = listener;
    this.element.addEventListener("keydown", (event) => {
      const playable = [...this.element.querySelectorAll(".playable")];
      if (!(event.key in ARROWS) || !playable.length) return;
      event.preventDefault();
      const index = playable.indexOf(/** @type {Element} */ (event.target));
      focus(playable.at((index + ARROWS[event.key]) % playable.length));
    });
  }

  /**
   * @param {string} label
   * @param {TileName[]} tiles
   * @param {TileName[]} drawn Those to mark as new.
   * @param {number} dealt The tiles keep the size at which so many fit.
   */
  show(label, tiles, drawn, dealt) {
    this.#buttons = new Map(
      sorted(tiles).map((tile) => [tile, this.#button(tile, drawn.includes(tile))]),
    );
    const most = Math.max(dealt, tiles.length);
    const rows = Math.ceil(tiles.length / MOST_IN_A_ROW) || 1;
    const layout = {
      "--most": most,
      "--room-for": Math.min(most, MOST_IN_A_ROW),
      "--in-a-row": Math.ceil(tiles.length / rows),
    };
    for (const [name, count] of Object.entries(layout)) {
      this.element.style.setProperty(name, String(count));
    }
    this.element.setAttribute("aria-label", label);
    this.offer(null, null);
    fill(this.element, [...this.#buttons.values()]);
  }

  /**
   * @param {TileName[] | null} playable Null if no move is wanted now.
   * @param {TileName | null} selected
   */
  offer(playable, selected) {
    this.element.classList.toggle("asking", playable !== null);
    for (const [tile, element] of this.#buttons) {
      const isPlayable = Boolean(playable?.includes(tile));
      element.classList.toggle("playable", isPlayable);
      element.tabIndex = isPlayable ? 0 : -1;
      element.setAttribute("aria-disabled", String(!isPlayable));
      element.setAttribute("aria-pressed", String(tile === selected));
    }
  }

  /** @param {TileName} tile */
  elementOf(tile) {
    return this.#buttons.get(tile);
  }

  /**
   * @param {TileName} tile
   * @param {boolean} isNew
   */
  #button(tile, isNew) {
    const label = isNew ? `${tile}, just drawn` : tile;
    const attributes = {
      class: classes("held", isNew && "drawn"),
      "aria-label": label,
      "data-key": tile,
    };
    const element = h(
      "button",
      { type: "button", ...attributes },
      standingTile(tile, { "aria-hidden": true }),
    );
    element.addEventListener("click", (event) => {
      const byKeyboard = event.detail === 0;
      if (byKeyboard || !this.#wasDragged) this.#listener.tapped(tile, byKeyboard);
    });
    element.addEventListener("pointerdown", (event) => this.#watchForDrag(tile, element, event));
    return element;
  }

  /**
   * @param {TileName} tile
   * @param {HTMLElement} element
   * @param {PointerEvent} start
   */
  #watchForDrag(tile, element, start) {
    this.#wasDragged = false;
    if (start.button || !element.classList.contains("playable")) return;
    const ghost = h("div", { class: "ghost" }, standingTile(tile, { "aria-hidden": true }));
    const watching = new AbortController();
    const options = { signal: watching.signal };
    /** @param {PointerEvent} event */
    const move = (event) => {
      this.#wasDragged ||= distance(event, start) > DRAG_START;
      if (!this.#wasDragged) return;
      document.body.append(ghost);
      ghost.style.translate = `${event.x}px ${event.y}px`;
      element.classList.add("lifted");
      this.#listener.dragged(tile, event);
    };
    /** @param {PointerEvent} event */
    const finish = (event) => {
      watching.abort();
      ghost.remove();
      element.classList.remove("lifted");
      if (this.#wasDragged && event.type === "pointerup") this.#listener.dropped(event);
    };
    document.addEventListener("pointermove", move, options);
    document.addEventListener("pointerup", finish, options);
    document.addEventListener("pointercancel", finish, options);
  }
}
