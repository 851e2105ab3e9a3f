// What is known of each player, and of the tiles that nobody can see.

import { classes, counted, h, range } from "./dom.js";
import { sizeOf, tilesIn } from "./frames.js";
import { sorted, standingTile } from "./tiles.js";

/** @typedef {import("./frames.js").Frame} Frame */

/**
 * @param {Seating} seating
 * @param {Frame} frame
 * @param {number} seat
 * @param {boolean} hasTurn
 * @param {number} [total]
 */
export function seatCard(seating, frame, seat, hasTurn, total) {
  const hand = frame.hands[seat];
  const size = sizeOf(hand);
  const about = [seating.details[seat], total !== undefined && counted(total, "point")];
  return h(
    "li",
    { class: classes("seat", hasTurn && "turn"), "aria-current": hasTurn },
    h(
      "div",
      { class: "seat-top" },
      h("b", { title: seating.names[seat] }, seating.names[seat]),
      h("span", { class: "about" }, about.filter(Boolean).join(" · ")),
      h(
        "span",
        { class: classes("count", size === 1 && "last") },
        size,
        spoken(size === 1 ? " tile" : " tiles"),
      ),
    ),
    h(
      "div",
      { class: "seat-notes" },
      h("span", {}, turnWords(frame.lastTurns[seat])),
      drewOnNote(frame.drewOn[seat]),
    ),
    typeof hand !== "number" && smallTiles(sorted(hand)),
  );
}

/** @param {TileName[]} tiles */
export function smallTiles(tiles) {
  return h(
    "div",
    { class: "small-tiles numerals" },
    tiles.map((tile) => standingTile(tile)),
  );
}

/** @param {DrewOn} drewOn */
export function drewOnNote([ever, still]) {
  if (!ever.length) return h("span");
  const title = "The numbers that they could not play on. They still lack the underlined ones.";
  const numbers = ever.map((number) => {
    const isLacked = still.includes(number);
    return [" ", h(isLacked ? "u" : "span", {}, number), isLacked && spoken(" (still lacks it)")];
  });
  return h("span", { class: "drew-on", title }, "drew on", numbers);
}

/**
 * List the doubles that are neither on the table nor in the nearest hand.
 * @param {number} highest
 * @param {LaidTile[]} laid
 * @param {Holding} hand
 */
export function unseenDoubles(highest, laid, hand) {
  const seen = [...laid.map(([near, far]) => `${near}-${far}`), ...tilesIn(hand)];
  const unseen = range(highest + 1).filter((number) => !seen.includes(`${number}-${number}`));
  const chips = unseen.reverse().map((number) => [" ", h("b", {}, number)]);
  return h("span", { class: "unseen" }, "Unseen doubles", chips.length ? chips : ": none");
}

/** @param {Step[]} steps */
function turnWords(steps) {
  const draws = steps.filter((step) => step.action === "draw").length;
  const last = steps.at(-1);
  const drew = draws > 1 ? `drew ${draws}` : "drew";
  if (last?.action === "play") return `${draws ? `${drew}, laid` : "played"} ${last.tile}`;
  if (last?.action === "draw") return draws > 1 ? `${drew} tiles` : "drew a tile";
  return last ? "passed" : "";
}

/** @param {string} text Only a screen reader gives it. */
function spoken(text) {
  return h("span", { class: "spoken" }, text);
}
