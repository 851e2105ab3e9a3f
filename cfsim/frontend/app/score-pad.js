// A score pad for a real game, with everyone's chance of winning.

import { button, counted, fill, focus, h } from "../dom.js";
import { card, dataTable, totalsOf } from "../panels.js";
import { call, Refusal } from "./server.js";
import { loadSitting, namesIn, noFacts, realTablePage, save, sittingForm } from "./sitting.js";
import { waiting } from "./widgets.js";

/** @param {Page} page */
export async function scorePadScreen({ root, signal }) {
  const sitting = await loadSitting();
  signal.throwIfAborted();
  const entry = h("div");
  const sheet = h("div");
  const chances = h("div", { class: "stack", "aria-live": "polite" });
  let task = 0;
  /** @type {Promise<unknown>} One question at a time, or typing a name would queue one a letter. */
  let asking = Promise.resolve();

  /** @param {number} [editing] The round to enter, if it is not the next one. */
  const draw = async (editing = sitting.scores.length) => {
    const own = ++task;
    try {
      const titles = await call("table/rounds", sitting, signal);
      if (own !== task) return;
      const names = namesIn(sitting);
      const rows = sitting.scores.map((points, round) => ({
        title: titles[round] ?? String(round + 1),
        points,
      }));
      const totals = totalsOf(rows, names.length);
      const change = (/** @type {number} */ round) =>
        draw(round).then(() => focus(entry.querySelector("input")));
      const body = rows.map(({ title, points }, round) => [
        button(title, () => change(round), {
          class: "round-link",
          "aria-label": `Change the ${title} round`,
        }),
        ...points,
      ]);
      const table = dataTable("Scores", ["", ...names], body, [["Total", ...totals]]);
      table.classList.add("scores");
      const restart = button("Start a new game", startAgain, { class: "button quiet" });
      fill(
        sheet,
        rows.length > 0 &&
          card("Scores", table, h("p", { class: "note" }, "Tap a round to correct it."), restart),
      );
      const isOpen = editing < Math.max(titles.length, rows.length);
      fill(
        entry,
        isOpen &&
          roundForm(
            titles[editing] ?? String(editing + 1),
            names,
            sitting.scores[editing],
            (points) => enter(editing, points),
          ),
      );
      const ask = () => showChances(own, names, titles.length - rows.length);
      asking = asking.then(ask).catch((error) => report(own, error));
    } catch (error) {
      report(own, error);
    }
  };

  /**
   * @param {number} own
   * @param {string[]} names
   * @param {number} left
   */
  const showChances = async (own, names, left) => {
    if (own !== task) return;
    if (!chances.querySelector("meter"))
      fill(chances, waiting("Playing out the rest of the game…"));
    const found = await call("table/chances", sitting, signal);
    if (own !== task) return;
    const bars = names.map((name, seat) =>
      h(
        "li",
        { title: left > 0 && found.intervals[seat] },
        h("span", {}, name),
        h("meter", { value: found.chances[seat], "aria-label": name }),
        h("b", {}, percent(found.chances[seat], left > 0)),
      ),
    );
    const note =
      left > 0
        ? `With ${counted(left, "round")} left, if everybody plays as well as level 10.`
        : "The game is over.";
    fill(chances, h("ul", { class: "chances" }, bars), h("p", { class: "note" }, note));
  };

  /**
   * @param {number} own
   * @param {unknown} error
   */
  const report = (own, error) => {
    if (!(error instanceof Refusal)) throw error;
    if (own === task) fill(chances, h("p", { class: "problem" }, error.message));
  };

  /**
   * @param {number} round
   * @param {number[]} points
   */
  const enter = (round, points) => {
    if (round === sitting.scores.length) sitting.facts = noFacts();
    sitting.scores[round] = points;
    save(sitting);
    draw();
  };

  const startAgain = () => {
    if (!confirm("Clear the score pad, and start a new game?")) return;
    Object.assign(sitting, { scores: [], facts: noFacts() });
    save(sitting);
    draw();
  };

  const { players, names, rules } = sittingForm(sitting, () => draw());
  fill(
    root,
    realTablePage(
      h(
        "div",
        { class: "column" },
        entry,
        card("Chance of winning", chances),
        sheet,
        card("Players and rules", players, names, rules),
      ),
    ),
  );
  await draw();
}

/**
 * @param {string} title
 * @param {string[]} names
 * @param {number[] | undefined} points Those that were entered before.
 * @param {(points: number[]) => void} onEnter
 */
function roundForm(title, names, points, onEnter) {
  const inputs = names.map((_, seat) =>
    h("input", {
      type: "number",
      inputmode: "numeric",
      min: 0,
      max: 99999,
      placeholder: "0",
      value: points?.[seat],
      "data-key": `points ${seat}`,
    }),
  );
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    // A second tap finds the next round's form empty, and must not score that round too.
    if (inputs.some((input) => input.value))
      onEnter(inputs.map((input) => input.valueAsNumber || 0));
    else inputs[0].focus();
  };
  return h(
    "form",
    { class: "card", submit },
    h("h2", {}, title.includes("-") ? `Points in the ${title} round` : `Points in round ${title}`),
    h(
      "div",
      { class: "points" },
      names.map((name, seat) => h("label", {}, h("span", {}, name), inputs[seat])),
    ),
    h("button", { class: "button primary" }, points ? "Save the round" : "Add the round"),
  );
}

/**
 * @param {number} chance
 * @param {boolean} isOpen Whether anything can still happen.
 */
function percent(chance, isOpen) {
  const whole = Math.round(100 * chance);
  if (isOpen && whole === 0) return "<1%";
  return isOpen && whole === 100 ? ">99%" : `${whole}%`;
}
