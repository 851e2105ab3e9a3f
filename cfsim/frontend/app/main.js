// The start of the app: it draws the screen that the address names, and shows any error.

import { fill, focus, h } from "../dom.js";
import { card } from "../panels.js";
import { advisorScreen } from "./advisor.js";
import { playScreen } from "./play.js";
import { practiseScreen } from "./practise.js";
import { progressScreen } from "./progress.js";
import { gamesScreen, reviewScreen } from "./review.js";
import { scorePadScreen } from "./score-pad.js";
import { Refusal } from "./server.js";
import { loadSettings, settingsButton } from "./settings.js";
import { setupScreen } from "./setup.js";
import { column, isAbort, link, messageOf, notify } from "./widgets.js";

/** @type {Record<string, (page: Page, number: number) => Promise<void>>} */
const SCREENS = {
  "#/play": setupScreen,
  "#/play/N": playScreen,
  "#/review": gamesScreen,
  "#/review/N": reviewScreen,
  "#/practise": practiseScreen,
  "#/practise/progress": progressScreen,
  "#/table": advisorScreen,
  "#/table/scores": scorePadScreen,
};

const root = document.querySelector("main") ?? document.body;
let leaving = new AbortController();

async function draw() {
  leaving.abort();
  leaving = new AbortController();
  const address = location.hash.replace(/\d+$/, "N") in SCREENS ? location.hash : "#/play";
  for (const tab of document.querySelectorAll("header nav a")) {
    const isCurrent = address.startsWith(tab.getAttribute("href") ?? "");
    tab.setAttribute("aria-current", isCurrent ? "page" : "false");
    if (isCurrent) document.title = `${tab.textContent} · Chicken Foot`;
  }
  root.replaceChildren();
  window.scrollTo(0, 0);
  const screen = SCREENS[address.replace(/\d+$/, "N")];
  await screen({ root, signal: leaving.signal }, Number(address.split("/").at(-1))).catch(
    showFailure,
  );
}

/** @param {unknown} error */
function showFailure(error) {
  if (isAbort(error)) return;
  const problem = h("p", { class: "problem", role: "alert" }, messageOf(error));
  fill(
    root,
    column(
      "This cannot be shown",
      card("What went wrong", problem, link("Back to the start", "./")),
    ),
  );
}

window.addEventListener("unhandledrejection", (event) => {
  const isExpected = isAbort(event.reason) || event.reason instanceof Refusal;
  if (isExpected) event.preventDefault();
  if (!isAbort(event.reason)) notify(messageOf(event.reason));
});

try {
  await loadSettings();
  document.querySelector("header")?.append(...settingsButton());
  window.addEventListener("redraw", draw);
  window.addEventListener("hashchange", () => {
    notify();
    focus(root);
    draw();
  });
  draw();
} catch (error) {
  showFailure(error);
}
