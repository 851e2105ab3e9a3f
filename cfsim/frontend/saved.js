// The start of a saved page, which has its game inside it.

import { button, fill, h } from "./dom.js";
import { setFaces, showNumerals } from "./tiles.js";
import { Viewer } from "./viewer.js";

/** @type {RecordedGame & {faces: Face[], numerals: boolean}} */
const game = JSON.parse(document.getElementById("game")?.textContent ?? "");
let hasNumerals = game.numerals;
setFaces(game.faces);
showNumerals(hasNumerals);

const swap = button("Swap pips and numerals", () => {
  hasNumerals = !hasNumerals;
  showNumerals(hasNumerals);
});
const title = h("h1", { class: "spoken" }, document.title);
fill(
  document.querySelector("main") ?? document.body,
  title,
  new Viewer(game, { extra: swap }).element,
);
