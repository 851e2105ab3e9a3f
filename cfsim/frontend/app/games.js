// Lists of saved games.

import { h } from "../dom.js";

/** @param {GameSummary} summary */
export function isUnfinished({ error, roundsPlayed, rounds }) {
  return !error && roundsPlayed < rounds;
}

/**
 * @param {GameSummary[]} summaries
 * @param {string} section Where the links lead.
 */
export function gameList(summaries, section) {
  return h(
    "ul",
    { class: "items games" },
    summaries.map((summary) => h("li", {}, entry(summary, section))),
  );
}

/**
 * @param {GameSummary} summary
 * @param {string} section
 */
function entry(summary, section) {
  const { game, time, error, opponents, rules, totals, isBranch } = summary;
  if (error) return h("p", { class: "item problem" }, error);
  const when = new Date(time).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const isAlike = opponents.length > 1 && new Set(opponents).size === 1;
  const against = isAlike ? `${opponents.length} × ${opponents[0]}` : opponents.join(", ");
  return h(
    "a",
    { class: "item", href: `#/${section}/${game}` },
    h(
      "span",
      {},
      h("b", {}, `Game ${game}, against ${against}`),
      h("small", {}, `${when} · ${rules}${isBranch ? " · played on from a review" : ""}`),
    ),
    h(
      "span",
      { class: "standing-of" },
      h("b", {}, standing(summary)),
      h("small", {}, `${totals[0]} to ${Math.min(...totals.slice(1))}`),
    ),
  );
}

/** @param {GameSummary} summary */
function standing(summary) {
  if (isUnfinished(summary)) return `Round ${summary.roundsPlayed + 1} of ${summary.rounds}`;
  const [own, ...others] = summary.totals;
  return ["Won", "Tied", "Lost"][Math.sign(own - Math.min(...others)) + 1];
}
