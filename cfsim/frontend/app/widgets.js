// Small controls that several screens share.

import { button, fill, h, iconButton } from "../dom.js";
import { folded, gridTable } from "../panels.js";
import { call, pause } from "./server.js";

/** @param {string} [message] Without one, the notice is cleared. */
export function notify(message) {
  const notice = document.getElementById("notice");
  if (notice)
    fill(notice, message && [h("p", {}, message), iconButton("cross", "Dismiss", () => notify())]);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} error */
export function isAbort(error) {
  return error instanceof DOMException && error.name === "AbortError";
}

/**
 * Say that work is under way, and any reason for a long wait, for as long as this is shown.
 * @param {string} text
 */
export function waiting(text) {
  const words = h("span", {}, text);
  const element = h(
    "p",
    { class: "waiting-note", role: "status" },
    h("span", { class: "spinner" }),
    words,
  );
  const watch = async () => {
    for (await pause(600); element.isConnected; await pause(600)) {
      words.textContent = (await call("status", {})).delay || text;
    }
  };
  watch().catch(() => {}); // the work itself reports a server that is gone
  return element;
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function column(title, ...children) {
  return h("div", { class: "column" }, h("h1", {}, title), children);
}

/**
 * A row of buttons, of which one is chosen.
 * @template T
 * @param {string} label
 * @param {[value: T, text: string][]} options
 * @param {T} chosen
 * @param {(value: T) => unknown} onChoice
 */
export function segments(label, options, chosen, onChoice) {
  const buttons = options.map(([value, text]) =>
    button(text, () => onChoice(value), {
      "aria-pressed": value === chosen,
      "data-key": `${label} ${value}`,
    }),
  );
  return h("div", { class: "segments", role: "group", "aria-label": label }, buttons);
}

/**
 * @param {number} players
 * @param {(players: number) => unknown} onChoice
 */
export function playersField(players, onChoice) {
  /** @type {[number, string][]} */
  const counts = [2, 3, 4, 5, 6].map((count) => [count, String(count)]);
  return h(
    "div",
    { class: "field" },
    h("span", {}, "Players"),
    segments("Players", counts, players, onChoice),
  );
}

/**
 * @param {string} label
 * @param {Option[]} options
 * @param {string} chosen
 * @param {(value: string) => unknown} onChoice
 */
export function selectField(label, options, chosen, onChoice) {
  const select = h(
    "select",
    { "data-key": label },
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
  select.addEventListener("change", () => onChoice(select.value));
  return h("label", { class: "field" }, h("span", {}, label), select);
}

/**
 * @param {Child} label
 * @param {boolean} isOn
 * @param {(isOn: boolean) => unknown} onChange
 */
export function checkbox(label, isOn, onChange) {
  const box = h("input", { type: "checkbox", checked: isOn, "data-key": "checkbox" });
  box.addEventListener("change", () => onChange(box.checked));
  return h("label", { class: "check" }, box, h("span", {}, label));
}

/**
 * @param {string} label
 * @param {string} address
 */
export function link(label, address, kind = "") {
  return h("a", { class: `button ${kind}`, href: address, "data-key": label }, label);
}

/**
 * Links between the parts of a section.
 * @param {[address: string, label: string][]} parts
 */
export function tabs(parts) {
  const links = parts.map(([href, label]) =>
    h("a", { href, "aria-current": href === location.hash ? "page" : null }, label),
  );
  return h("nav", { class: "tabs", "aria-label": "Parts of this section" }, links);
}

/**
 * The first sentence stands out, and the figures are folded away.
 * @param {Hint} hint
 * @param {string[]} [assumptions]
 */
export function hintView({ text, grids, notes }, assumptions = []) {
  const [, lead = text[0], rest = ""] = text[0].match(/^(.*?\.) (.*)$/) ?? [];
  const figures = grids.map((grid) => [grid.title && h("h3", {}, grid.title), gridTable(grid)]);
  const small = [...notes, ...assumptions].map((note) => h("p", { class: "note" }, note));
  return [
    h("h2", { class: "verdict" }, lead),
    h("p", {}, [rest, ...text.slice(1)].join(" ")),
    folded(assumptions.length ? "Figures and assumptions" : "The figures", figures, small),
  ];
}
