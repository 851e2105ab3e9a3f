// The list of games to review, and one game's review, with its progress while it is worked out.

import { fill, h } from "../dom.js";
import { card } from "../panels.js";
import { Viewer } from "../viewer.js";
import { gameList } from "./games.js";
import { call, newKey, pause } from "./server.js";
import { chooseFaces } from "./settings.js";
import { column, link } from "./widgets.js";

const MILLISECONDS_BETWEEN_ASKS = 300;

/** @param {Page} page */
export async function gamesScreen({ root, signal }) {
  const games = await call("games", {}, signal);
  const none = [
    h("p", {}, "Play a game first. Its review shows what each choice cost, and how much was luck."),
    link("Play", "#/play", "primary"),
  ];
  fill(
    root,
    column(
      "Review",
      games.length ? card("Your games", gameList(games, "review")) : card("No games yet", none),
    ),
  );
}

/**
 * @param {Page} page
 * @param {number} number
 */
export async function reviewScreen({ root, signal }, number) {
  const game = await reviewed(root, signal, number);
  const key = newKey();
  /** @param {Mistake} mistake */
  const playOn = async ({ round, step }) => {
    const request = { game: number, key: `${key}.${round}.${step}`, round, step };
    location.hash = `#/play/${(await call("game/branch", request, signal)).game}`;
  };
  const extra = h(
    "div",
    { class: "row" },
    game.mistakes.length > 0 && link("Practise", "#/practise"),
    game.outcome ? link("New game", "#/play") : link("Continue this game", `#/play/${number}`),
  );
  chooseFaces(game.seating.highest);
  const title = h("h1", { class: "spoken" }, `Review of game ${number}`);
  fill(root, title, new Viewer(game, { playOn, extra, signal }).element);
}

/**
 * @param {HTMLElement} root
 * @param {AbortSignal} signal
 * @param {number} number
 */
async function reviewed(root, signal, number) {
  const bar = h("progress", { "aria-label": "Progress of the review" });
  const count = h("p", {}, "Getting ready…");
  const note = h(
    "p",
    { class: "note" },
    "Each of your moves is tried on hundreds of deals. You can play or practise meanwhile.",
  );
  const progress = column("Review", card(`Reviewing game ${number}`, bar, count, note));
  while (true) {
    const { done, total, game } = await call("game/review", { game: number }, signal);
    if (game) return game;
    if (!progress.isConnected) fill(root, progress);
    if (total) {
      bar.value = done / total;
      count.textContent = `${done} of ${total} moves`;
    }
    await pause(MILLISECONDS_BETWEEN_ASKS);
  }
}
