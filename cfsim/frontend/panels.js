// The pieces that stand beside the table.

import { classes, h, range, withoutDoubleTaps } from "./dom.js";

/**
 * Lay a screen out. On a phone, `panel` stays in view under the table, and `more` scrolls.
 * @param {Element} table
 * @param {Child} panel
 * @param {Child} more
 */
export function stage(table, panel, more) {
  return h(
    "div",
    { class: "screen" },
    h("div", { class: "stage" }, table, h("div", { class: "panel" }, panel)),
    h("section", { class: "more", tabindex: 0, "aria-label": "More about the game" }, more),
  );
}

/**
 * Make the two parts of a panel: text that a screen reader announces, and a row of buttons.
 * @param {string} label
 */
export function coachPanel(label) {
  const spoken = { role: "group", "aria-label": label, "aria-live": "polite" };
  return {
    text: h("div", { class: "coach", tabindex: 0, ...spoken }),
    buttons: withoutDoubleTaps(h("div", { class: "row" })),
  };
}

/** @param {RankedMove[]} moves */
export function ranking(moves) {
  const rows = moves.map(({ label, behind }) => [label, behind]);
  return dataTable("All the moves", ["move", "behind the best"], rows);
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function card(title, ...children) {
  return h("div", { class: "card" }, h("h2", {}, title), children);
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function folded(title, ...children) {
  return h("details", {}, h("summary", { "data-key": title }, title), children);
}

/**
 * A table whose first column names the rows. If it is too wide, it scrolls sideways.
 * @param {string} label
 * @param {Child[]} headers
 * @param {Child[][]} rows
 * @param {Child[][]} [footer]
 */
export function dataTable(label, headers, rows, footer = []) {
  const row = (/** @type {Child[]} */ [first, ...rest]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, first),
      rest.map((cell) => h("td", {}, cell)),
    );
  const head = headers.map((text) => (text ? h("th", { scope: "col" }, text) : h("td")));
  return h(
    "div",
    { class: "scrolls", tabindex: 0, role: "group", "aria-label": label },
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, head)),
      h("tbody", {}, rows.map(row)),
      h("tfoot", {}, footer.map(row)),
    ),
  );
}

/** @param {Grid} grid */
export function gridTable({ title, headers, rows, note }) {
  return [dataTable(title || "Figures", headers, rows), note && h("p", { class: "note" }, note)];
}

/**
 * @param {ScoreRow[]} rows
 * @param {number} players
 */
export function totalsOf(rows, players) {
  return range(players).map((seat) => rows.reduce((sum, row) => sum + row.points[seat], 0));
}

/**
 * @param {string[]} names
 * @param {ScoreRow[]} rows
 */
export function scoreSheet(names, rows) {
  const body = rows.map(({ title, points }) => [title, ...points]);
  const sheet = dataTable("Scores", ["", ...names], body, [
    ["Total", ...totalsOf(rows, names.length)],
  ]);
  sheet.classList.add("scores");
  return sheet;
}

/**
 * Say how a round ended, and what it cost each player.
 * @param {string[]} names
 * @param {Ending} ending
 */
export function roundResult(names, { points, notes }) {
  const lowest = Math.min(...points);
  const entries = names.map((name, seat) =>
    h(
      "li",
      { class: classes(points[seat] === lowest && "lowest") },
      h("span", {}, name),
      h("b", {}, `+${points[seat]}`),
      notes?.[seat] && h("small", {}, notes[seat]),
    ),
  );
  return h("ul", { class: "result", "aria-label": "Points in this round" }, entries);
}
