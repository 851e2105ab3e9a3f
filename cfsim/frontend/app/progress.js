// Progress over time: what choices cost, the level that this matches, and the costliest habit.

import { counted, fill, h } from "../dom.js";
import { graph } from "../graph.js";
import { card, dataTable } from "../panels.js";
import { call, pause } from "./server.js";
import { column, link } from "./widgets.js";

/** @param {Page} page */
export async function progressScreen({ root, signal }) {
  let drawn = "";
  while (true) {
    const progress = await call("practice/progress", {}, signal);
    if (JSON.stringify(progress) !== drawn) fill(root, progressColumn(progress));
    drawn = JSON.stringify(progress);
    if (!progress.reviewsWaiting) return;
    await pause(1000);
  }
}

/** @param {Progress} progress */
function progressColumn(progress) {
  const { games, days } = progress;
  const gameRows = games.map(({ game, choices, lost, levels, soFar }) => [
    h("a", { href: `#/review/${game}` }, `Game ${game}`),
    choices,
    lost.toFixed(1),
    levelWords(levels),
    levelWords(soFar),
  ]);
  const dayRows = days.map(({ day, tried, right, lost }) => [
    dayWords(day),
    `${right} of ${tried}`,
    lost.toFixed(1),
  ]);
  return column(
    "Your progress",
    progressSummary(progress),
    games.length > 0 &&
      card(
        "Points lost per choice, game by game",
        trend(games, "game"),
        dataTable(
          "Games",
          ["", "choices", "lost per choice", "level", "level so far"],
          gameRows.reverse(),
        ),
      ),
    days.length > 0 &&
      card(
        "Practice, day by day",
        trend(days, "day"),
        dataTable("Days", ["", "right", "lost per position"], dayRows.reverse()),
      ),
    link(progress.due ? `Practise: ${progress.due} due` : "Practise", "#/practise", "primary"),
  );
}

/** @param {Progress} progress */
export function progressSummary({ recent, days, reviewsWaiting }) {
  const tried = days.reduce((sum, day) => sum + day.tried, 0);
  const right = days.reduce((sum, day) => sum + day.right, 0);
  const figures = {
    "Lost per choice": recent?.lost.toFixed(1) ?? "–",
    Level: recent ? levelWords(recent.levels) : "–",
    Solved: `${right} of ${tried}`,
  };
  const basis = recent
    ? `Points lost and level are from ${counted(recent.choices, "choice")} in your last ${recent.games > 1 ? `${recent.games} games` : "game"}. Levels run from 1 to 10.`
    : "Finish a game to see your level, and your costliest habit.";
  return card(
    "So far",
    h(
      "dl",
      { class: "figures" },
      Object.entries(figures).map(([name, value]) =>
        h("div", {}, h("dt", {}, name), h("dd", {}, value)),
      ),
    ),
    h("p", { class: "note" }, basis, reviewsWaiting > 0 && " A game is being reviewed."),
    recent?.habit && habitView(recent.habit),
  );
}

/** @param {Habit} habit */
function habitView({ line, times, points }) {
  return [
    h("h3", {}, "Your costliest habit"),
    h(
      "p",
      {},
      `You broke this rule of thumb ${times > 1 ? `${times} times` : "once"}, which cost ${counted(Math.round(points), "point")}:`,
    ),
    h("blockquote", {}, line),
  ];
}

/**
 * @param {{lost: number}[]} entries
 * @param {string} noun
 */
function trend(entries, noun) {
  if (entries.length < 2)
    return h("p", { class: "note" }, `A graph appears with your second ${noun}.`);
  /** @type {[number, number][]} */
  const points = entries.map(({ lost }, index) => [
    0.02 + (0.96 * index) / (entries.length - 1),
    lost,
  ]);
  const top = Math.ceil(Math.max(0.5, ...entries.map(({ lost }) => lost)));
  const label = `Points lost, ${noun} by ${noun}. The table below has the figures.`;
  const { element } = graph({ label, points, dots: points, bottom: 0, top, format: String });
  element.append(h("p", { class: "note" }, `The latest ${noun} is on the right. Lower is better.`));
  return element;
}

/** @param {Levels} levels */
function levelWords([lowest, highest]) {
  return lowest === highest ? String(lowest) : `${lowest}–${highest}`;
}

/** @param {string} day Such as "2027-01-31". */
function dayWords(day) {
  return new Date(`${day}T12:00`).toLocaleDateString(undefined, { dateStyle: "medium" });
}
