// Starting a game, or going back to one.

import { button, fill, h, range } from "../dom.js";
import { card } from "../panels.js";
import { gameList, isUnfinished } from "./games.js";
import { RulesForm } from "./rules-form.js";
import { call, newKey } from "./server.js";
import { offers, prefer, preferences } from "./settings.js";
import { checkbox, column, playersField, selectField, waiting } from "./widgets.js";

const GAMES_SHOWN = 3;

/** @param {Page} page */
export async function setupScreen({ root, signal }) {
  const unfinished = (await call("games", {}, signal)).filter(isUnfinished);
  const key = newKey();
  const status = h("div");
  const deal = async () => {
    const { opponents, rules } = preferences;
    fill(status, waiting("Dealing…"));
    const { game } = await call("game/new", { key, opponents, rules }, signal).finally(() =>
      fill(status),
    );
    location.hash = `#/play/${game}`;
  };
  const tutor = ["Tutor", h("small", {}, "Warns you before a serious mistake, and says why.")];
  fill(
    root,
    column(
      "Play",
      unfinished.length > 0 && card("Continue", gameList(unfinished.slice(0, GAMES_SHOWN), "play")),
      card(
        "New game",
        tableForm({ hasLevels: true }),
        checkbox(tutor, preferences.tutor, (isOn) => prefer({ tutor: isOn })),
        button("Deal", deal, { class: "button primary large" }),
        status,
      ),
    ),
  );
}

/**
 * The players and the rules, which are remembered as they change.
 * @param {{hasLevels: boolean}} options
 */
export function tableForm({ hasLevels }) {
  const seats = h("div", { class: "fields" });
  const rules = new RulesForm(preferences.rules, preferences.opponents.length + 1, (chosen) =>
    prefer({ rules: chosen }),
  );
  const resize = (/** @type {number} */ players) => {
    const { opponents } = preferences;
    prefer({
      opponents: range(players - 1).map((k) => opponents[Math.min(k, opponents.length - 1)]),
    });
    rules.seat(players);
    draw();
  };
  const draw = () => {
    const levels = preferences.opponents.map((label, k) =>
      selectField(offers.names[k], offers.opponents, label, (chosen) =>
        prefer({ opponents: preferences.opponents.with(k, chosen) }),
      ),
    );
    const note = h(
      "p",
      { class: "note" },
      "Level 1 is a beginner. Level 10 makes no deliberate mistakes.",
    );
    fill(
      seats,
      playersField(preferences.opponents.length + 1, resize),
      hasLevels && [levels, note],
    );
  };
  draw();
  return [seats, rules.element];
}
