// The form for a real table's position: the hand, the ends, the doubles and the tile counts.

import { button, counted, h, icon } from "../dom.js";
import { card } from "../panels.js";
import { numberKeys, stepper, tileGrid } from "./pickers.js";
import { namesIn, setting } from "./sitting.js";
import { selectField } from "./widgets.js";

/** @typedef {(changes: Partial<Facts>) => void} Change */

/**
 * @param {Sitting} sitting
 * @param {Change} change
 */
export function handCard(sitting, change) {
  const { hand, played } = sitting.facts;
  const stateOf = (/** @type {TileName} */ tile) => ({
    "aria-pressed": hand.includes(tile),
    "aria-disabled": played.includes(tile),
  });
  const tap = (/** @type {TileName} */ tile) =>
    played.includes(tile) || change({ hand: toggled(hand, tile) });
  const title = hand.length
    ? `Your hand: ${counted(hand.length, "tile")}`
    : "Tap the tiles in your hand";
  return card(title, tileGrid("Your hand", setting(sitting, "set"), stateOf, tap));
}

/**
 * @param {Sitting} sitting
 * @param {Change} change
 */
export function endsCard(sitting, change) {
  const { ends } = sitting.facts;
  const add = (/** @type {number} */ number) => change({ ends: [...ends, number] });
  const keys = numberKeys(
    "Add an open end",
    setting(sitting, "set"),
    (number) => ({ "aria-label": `Add an end of ${number}` }),
    add,
  );
  const chips = ends
    .toSorted((a, b) => b - a)
    .map((number) => {
      const remove = () => change({ ends: ends.toSpliced(ends.indexOf(number), 1) });
      return button([number, icon("cross")], remove, {
        class: "chip",
        "aria-label": `Remove an end of ${number}`,
      });
    });
  const help = h(
    "p",
    { class: "note" },
    "Tap a number once for each end that shows it. Leave out empty toes.",
  );
  return card("Open ends", keys, h("div", { class: "chips" }, chips.length ? chips : help));
}

/**
 * @param {Sitting} sitting
 * @param {Change} change
 */
export function doublesCard(sitting, change) {
  const { hand, ends, played, foot, toes } = sitting.facts;
  const highest = setting(sitting, "set");
  const stateOf = (/** @type {number} */ number) => {
    const tile = doubleOf(number);
    return {
      "aria-label": `${tile} is down`,
      "aria-pressed": played.includes(tile),
      disabled: hand.includes(tile),
    };
  };
  const tap = (/** @type {number} */ number) =>
    change({
      played: toggled(played, doubleOf(number)),
      ...(number === foot && { foot: null, toes: 0 }),
    });
  const down = played.map((tile) => tile.split("-")).filter(([high, low]) => high === low);
  /** @type {Option[]} */
  const feet = down.map(([number]) => [number, doubleOf(Number(number))]);
  const choose = (/** @type {string} */ number) =>
    change(
      number
        ? {
            foot: Number(number),
            toes: setting(sitting, ends.length ? "toes" : "opening_arms") || 1,
          }
        : { foot: null, toes: 0 },
    );
  return card(
    "Doubles that are down",
    numberKeys("Doubles that are down", highest, stateOf, tap),
    feet.length > 0 &&
      selectField("Still being filled", [["", "None"], ...feet], String(foot ?? ""), choose),
    foot !== null &&
      stepper("Tiles that it needs", toes, 1, (count) => change({ toes: count ?? toes })),
  );
}

/**
 * @param {Sitting} sitting
 * @param {Change} change
 */
export function countFields(sitting, change) {
  const { hand, others } = sitting.facts;
  const names = namesIn(sitting).slice(1);
  const counts = names.map((_, k) => others[k] ?? null);
  return names.map((name, k) =>
    stepper(name, counts[k] ?? hand.length, 1, (count) =>
      change({ others: counts.with(k, count) }),
    ),
  );
}

/**
 * @param {Sitting} sitting
 * @param {Change} change
 */
export function yardField({ facts }, change) {
  return stepper("The yard, if you know", facts.yard, 0, (yard) => change({ yard }));
}

/** @param {number} number */
function doubleOf(number) {
  return `${number}-${number}`;
}

/**
 * @param {TileName[]} tiles
 * @param {TileName} tile
 */
function toggled(tiles, tile) {
  return tiles.includes(tile) ? tiles.filter((each) => each !== tile) : [...tiles, tile];
}
