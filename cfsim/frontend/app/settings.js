// What the server offers, and the user's preferences, which it keeps.

import { button, fill, h, iconButton, PRIMARY } from "../dom.js";
import { setFaces, showNumerals } from "../tiles.js";
import { call } from "./server.js";
import { segments } from "./widgets.js";

const MOST_PIPS = 9; // larger sets are easier to read as numerals

/** @type {Start} */
export let offers;
/** @type {Preferences} */
export let preferences;
let highest = 0;
/** @type {Promise<unknown>} */
let saving = Promise.resolve();

export async function loadSettings() {
  offers = await call("start", {});
  setFaces(offers.faces);
  preferences = offers.preferences;
  // The server may have been started with other strategies and rules files last time.
  const labels = offers.opponents.map(([label]) => label);
  preferences.opponents = preferences.opponents.map((each) =>
    labels.includes(each) ? each : labels[0],
  );
  preferences.rules = offered(preferences.rules);
}

/** @param {RulesChoice} rules */
export function offered(rules) {
  return rules.preset in offers.presets ? rules : { preset: "standard", changes: {} };
}

/** @param {Partial<Preferences>} changes */
export function prefer(changes) {
  Object.assign(preferences, changes);
  saving = saving.catch(() => {}).then(() => call("preferences", preferences));
}

/** @param {number} [number] The highest in the set that is about to be drawn. */
export function chooseFaces(number = highest) {
  highest = number;
  showNumerals(
    preferences.faces === "auto" ? highest > MOST_PIPS : preferences.faces === "numerals",
  );
}

export function settingsButton() {
  const dialog = h("dialog", { class: "card", "aria-label": "Settings" });
  const draw = () => {
    /** @param {Partial<Preferences>} changes */
    const change = (changes) => {
      prefer(changes);
      chooseFaces();
      draw();
    };
    /** @type {[Preferences["faces"], string][]} */
    const faces = [
      ["auto", "Automatic"],
      ["pips", "Pips"],
      ["numerals", "Numerals"],
    ];
    /** @type {[Preferences["pace"], string][]} */
    const paces = [
      ["slow", "Slow"],
      ["normal", "Normal"],
      ["fast", "Fast"],
    ];
    fill(
      dialog,
      h("h2", {}, "Tiles"),
      segments("Tiles", faces, preferences.faces, (value) => change({ faces: value })),
      h("h2", {}, "The opponents' pace"),
      segments("Pace", paces, preferences.pace, (value) => change({ pace: value })),
      h("h2", {}, "Keys"),
      h(
        "p",
        { class: "note" },
        "The arrows choose a tile or an end, Enter takes it, and Esc puts it back. H asks for a hint, and U undoes.",
      ),
      button("Done", () => dialog.close(), PRIMARY),
    );
  };
  const open = () => {
    draw();
    dialog.showModal();
  };
  return [iconButton("settings", "Settings", open, { class: "button square quiet" }), dialog];
}
