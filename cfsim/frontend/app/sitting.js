// A real game's entries, which the server keeps: the rules, the players, the scores and the position.

import { fill, h, range } from "../dom.js";
import { RulesForm } from "./rules-form.js";
import { call, Refusal } from "./server.js";
import { offered, offers } from "./settings.js";
import { messageOf, notify, playersField, tabs } from "./widgets.js";

/** @type {Promise<unknown>} Saves go one after another, since each needs the last one's revision. */
let saving = Promise.resolve();

export async function loadSitting() {
  await saving;
  const sitting = await call("table/load", {});
  sitting.rules = offered(sitting.rules);
  return sitting;
}

/**
 * Save the entries. If another tab has changed them, the screen is drawn again with those.
 * @param {Sitting} sitting
 */
export function save(sitting) {
  saving = saving.then(async () => {
    try {
      sitting.revision = (await call("table/save", sitting)).revision;
    } catch (error) {
      if (error instanceof Refusal && error.isOutOfDate) window.dispatchEvent(new Event("redraw"));
      notify(messageOf(error));
    }
  });
}

/** @returns {Facts} */
export function noFacts() {
  return {
    hand: [],
    ends: [],
    played: [],
    foot: null,
    toes: 0,
    yard: null,
    others: [],
    turn: 0,
    history: [],
  };
}

/** @param {Sitting} sitting */
export function namesIn({ names }) {
  return names.map((name, seat) => name.trim() || (seat ? `Player ${seat + 1}` : "You"));
}

/**
 * @param {Sitting} sitting
 * @param {string} name A rule whose value is a number.
 */
export function setting({ rules }, name) {
  return Number(rules.changes[name] ?? offers.presets[rules.preset][name]);
}

/** @param {Child[]} children */
export function realTablePage(...children) {
  const parts = tabs([
    ["#/table", "Advice"],
    ["#/table/scores", "Score pad"],
  ]);
  return h(
    "div",
    { class: "real" },
    h("h1", { class: "spoken" }, "At a real table"),
    parts,
    children,
  );
}

/**
 * The number of players, their names and the rules.
 * @param {Sitting} sitting
 * @param {() => void} onChange
 */
export function sittingForm(sitting, onChange) {
  const seats = h("div", { class: "fields" });
  const changed = () => {
    save(sitting);
    onChange();
  };
  const rules = new RulesForm(sitting.rules, sitting.names.length, (chosen) => {
    const before = setting(sitting, "set");
    sitting.rules = chosen;
    if (setting(sitting, "set") < before) sitting.facts = noFacts();
    changed();
  });
  const resize = (/** @type {number} */ players) => {
    const loses = sitting.scores.some((row) => row.slice(players).some(Boolean));
    if (loses && !confirm("Remove the last players, and their scores?")) return;
    sitting.names = range(players).map((seat) => sitting.names[seat] ?? "");
    sitting.scores = sitting.scores.map((row) => range(players).map((seat) => row[seat] ?? 0));
    Object.assign(sitting.facts, {
      others: sitting.facts.others.slice(0, players - 1),
      turn: 0,
      history: [],
    });
    rules.seat(players);
    draw();
    changed();
  };
  const nameField = (/** @type {number} */ seat) => {
    const label = seat ? `Player ${seat + 1}` : "You";
    const input = h("input", {
      value: sitting.names[seat],
      placeholder: "Name",
      maxlength: 30,
      autocomplete: "off",
    });
    input.addEventListener("input", () => {
      sitting.names[seat] = input.value;
      changed();
    });
    return h("label", { class: "field" }, h("span", {}, label), input);
  };
  const names = h("details", {}, h("summary", {}, "Name the players, in order of play"));
  const nameFields = names.appendChild(h("div", { class: "fields" }));
  const draw = () => {
    fill(seats, playersField(sitting.names.length, resize));
    fill(nameFields, range(sitting.names.length).map(nameField));
  };
  draw();
  return { players: seats, names, rules: rules.element };
}
