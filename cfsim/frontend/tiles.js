// Drawing one domino. It is 200 long and 100 wide, and has both pips and numerals: CSS shows one.

import { svg } from "./dom.js";

/** @type {Face[]} */
let faces = [];

/** @param {Face[]} given How each number looks. */
export function setFaces(given) {
  faces = given;
}

/** @param {boolean} isOn */
export function showNumerals(isOn) {
  document.documentElement.classList.toggle("numerals", isOn);
}

/** @param {TileName} name */
export function halvesOf(name) {
  return name.split("-").map(Number);
}

/**
 * Put the higher tiles first, as a player sorts a hand.
 * @param {TileName[]} tiles
 */
export function sorted(tiles) {
  return tiles.toSorted((a, b) => {
    const [highA, lowA] = halvesOf(a);
    const [highB, lowB] = halvesOf(b);
    return highB - highA || lowB - lowA;
  });
}

/**
 * Draw a tile about the origin.
 * @param {number} near
 * @param {number} far
 * @param {number} angle
 */
export function tileShape(near, far, angle) {
  return svg(
    "g",
    { transform: `rotate(${angle})` },
    svg("rect", { class: "ivory", x: -100, y: -50, width: 200, height: 100, rx: 14 }),
    svg("path", { class: "divider", d: "M0 -38V38" }),
    half(near, -50, angle),
    half(far, 50, angle),
  );
}

/**
 * @param {number} number
 * @param {number} x
 * @param {number} angle
 */
function half(number, x, angle) {
  const { pips, radius, ink } = faces[number];
  const dots = pips.map(([across, down]) => `M${down} ${across}h0`).join("");
  const upright = { class: "numeral", fill: ink, y: 24, transform: `rotate(${-angle})` };
  return svg(
    "g",
    { transform: `translate(${x})` },
    svg("path", { class: "pips", d: dots, stroke: ink, "stroke-width": 2 * radius }),
    svg("text", { ...upright, "font-size": number > 9 ? 62 : 72 }, `${number} `),
  );
}

/**
 * Draw a tile on its own, standing up.
 * @param {TileName} name
 * @param {Attributes} [attributes]
 */
export function standingTile(name, attributes = { role: "img", "aria-label": name }) {
  const [high, low] = halvesOf(name);
  const frame = { class: "standing", viewBox: "-50 -100 100 200", ...attributes };
  return svg("svg", frame, tileShape(high, low, 90));
}
