// Tapping in a position: tiles, numbers and counts.

import { button, h, iconButton, range } from "../dom.js";

const MOST_IN_A_ROW = 13; // more would be too small to tap on a phone

/**
 * Every tile of the set, in a triangle.
 * @param {string} label
 * @param {number} highest
 * @param {(tile: TileName) => Attributes} stateOf
 * @param {(tile: TileName) => unknown} onTap
 */
export function tileGrid(label, highest, stateOf, onTap) {
  const rows = range(highest + 1)
    .reverse()
    .map((high) => {
      const keys = range(high + 1)
        .reverse()
        .map((low) => tileKey(`${high}-${low}`, onTap, stateOf(`${high}-${low}`)));
      return h("div", {}, keys);
    });
  const grid = h("div", { class: "tile-grid", role: "group", "aria-label": label }, rows);
  grid.style.setProperty("--columns", String(Math.min(highest + 1, MOST_IN_A_ROW)));
  return withOneTabStop(grid);
}

/**
 * @param {TileName} tile
 * @param {(tile: TileName) => unknown} onTap
 * @param {Attributes} [attributes]
 */
export function tileKey(tile, onTap, attributes = {}) {
  const halves = tile.split("-").map((half) => h("span", { "data-half": half }));
  return button(halves, () => onTap(tile), {
    class: "tile-key",
    "aria-label": tile,
    ...attributes,
  });
}

/**
 * A key for each number of the set.
 * @param {string} label
 * @param {number} highest
 * @param {(number: number) => Attributes} stateOf
 * @param {(number: number) => unknown} onTap
 */
export function numberKeys(label, highest, stateOf, onTap) {
  const keys = range(highest + 1)
    .reverse()
    .map((number) =>
      button(number, () => onTap(number), { class: "button number-key", ...stateOf(number) }),
    );
  return h("div", { class: "number-keys", role: "group", "aria-label": label }, keys);
}

/**
 * @param {string} label
 * @param {number | null} value
 * @param {number} least
 * @param {(value: number | null) => unknown} onChange Gets null if the field is emptied.
 */
export function stepper(label, value, least, onChange) {
  const attributes = {
    inputmode: "numeric",
    maxlength: 2,
    value,
    placeholder: "?",
    "aria-label": label,
    "data-key": label,
  };
  const input = h("input", { ...attributes, focus: () => input.select() });
  const change = (/** @type {number} */ to) => onChange(Math.min(Math.max(to, least), 99));
  // Deferred, so that the focus has left the field before it is drawn again.
  input.addEventListener("change", () =>
    setTimeout(() => (/^\d+$/.test(input.value) ? change(Number(input.value)) : onChange(null))),
  );
  return h(
    "div",
    { class: "count-field" },
    h("span", {}, label),
    iconButton("minus", `${label}: one fewer`, () => change((value ?? 0) - 1)),
    input,
    iconButton("plus", `${label}: one more`, () => change((value ?? 0) + 1)),
  );
}

/**
 * Make Tab enter and leave a grid, while the arrows move within it.
 * @param {HTMLElement} grid
 */
function withOneTabStop(grid) {
  const rows = [...grid.children].map((row) => [...row.querySelectorAll("button")]);
  const makeStop = (/** @type {unknown} */ stop) => {
    for (const key of rows.flat()) key.tabIndex = key === stop ? 0 : -1;
  };
  makeStop(rows[0][0]);
  grid.addEventListener("focusin", (event) => makeStop(event.target));
  grid.addEventListener("keydown", (event) => {
    /** @type {Record<string, [number, number]>} */
    const moves = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
    if (!(event.key in moves)) return;
    event.preventDefault();
    const [down, right] = moves[event.key];
    const row = rows.findIndex((keys) => keys.some((key) => key === event.target));
    const column = rows[row].indexOf(/** @type {HTMLButtonElement} */ (event.target));
    const keys = rows[row + down] ?? [];
    keys[Math.min(column + right, keys.length - 1)]?.focus();
  });
  return grid;
}
