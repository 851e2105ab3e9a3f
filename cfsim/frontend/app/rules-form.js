// Choosing a preset and changing its settings. The server checks them, and puts them into words.

import { counted, fill, h } from "../dom.js";
import { folded } from "../panels.js";
import { call } from "./server.js";
import { offers } from "./settings.js";
import { messageOf, selectField } from "./widgets.js";

export class RulesForm {
  #preset = h("div");
  #fields = h("div", { class: "fields" });
  #summary = h("p", { class: "note", role: "status" });
  #words = h("dl", { class: "rule-words" });
  #house = folded("Change the house rules", this.#fields);
  element = h(
    "div",
    { class: "rules" },
    this.#preset,
    this.#summary,
    this.#house,
    folded("Read the rules", this.#words),
  );
  #rules;
  #players;
  #onChange;
  #checks = 0;

  /**
   * @param {RulesChoice} rules
   * @param {number} players
   * @param {(rules: RulesChoice) => void} onChange
   */
  constructor(rules, players, onChange) {
    this.#rules = rules;
    this.#players = players;
    this.#onChange = onChange;
    this.#draw();
    this.#check();
  }

  /** @param {number} players */
  seat(players) {
    this.#players = players;
    this.#check();
  }

  #draw() {
    /** @type {Option[]} */
    const presets = Object.keys(offers.presets).map((name) => [name, presetTitle(name)]);
    const choose = (/** @type {string} */ preset) => {
      this.#change({ preset, changes: {} });
      this.#draw();
    };
    fill(this.#preset, selectField("Rules", presets, this.#rules.preset, choose));
    fill(
      this.#fields,
      offers.fields.map((field) => this.#field(field)),
    );
  }

  /** @param {Start["fields"][number]} field */
  #field({ name, label, choices }) {
    const preset = offers.presets[this.#rules.preset][name];
    const usual = typeof preset === "object" ? "" : String(preset);
    const value = this.#rules.changes[name] ?? usual;
    const set = (/** @type {string} */ chosen) => {
      const changes = { ...this.#rules.changes, [name]: chosen };
      if (chosen === usual || !chosen) delete changes[name];
      this.#change({ ...this.#rules, changes });
    };
    if (choices.length) return selectField(label, choices, value, set);
    const input = h("input", {
      inputmode: "numeric",
      maxlength: 5,
      value,
      placeholder: usual || "As usual",
    });
    input.addEventListener("input", () => set(input.value.trim()));
    return h("label", { class: "field" }, h("span", {}, label), input);
  }

  /** @param {RulesChoice} rules */
  #change(rules) {
    this.#rules = rules;
    this.#onChange(rules);
    this.#check();
  }

  async #check() {
    const number = ++this.#checks;
    const found = await call("rules", { rules: this.#rules, players: this.#players }).catch(
      messageOf,
    );
    if (number !== this.#checks) return;
    this.#summary.classList.toggle("problem", typeof found === "string");
    if (typeof found === "string") {
      this.#summary.textContent = found;
      return;
    }
    const title = found.title[0].toUpperCase() + found.title.slice(1);
    this.#summary.textContent = `${title}. ${counted(found.rounds, "round")}, ${counted(found.dealt, "tile")} each.`;
    fill(
      this.#words,
      Object.entries(found.words).map(([part, text]) => [h("dt", {}, part), h("dd", {}, text)]),
    );
  }
}

/** @param {string} name A preset's, or a rules file's. */
function presetTitle(name) {
  return name.includes(".") ? name : name[0].toUpperCase() + name.slice(1).replaceAll("-", " ");
}
