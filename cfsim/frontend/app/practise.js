// Positions to solve: the player's own mistakes when they are due, and fresh ones.

import { button, counted, fill, focus, h, onKeys, PRIMARY } from "../dom.js";
import { Lesson, praise, rankedAs, verdict } from "../lesson.js";
import { card, coachPanel, stage } from "../panels.js";
import { Table } from "../table.js";
import { progressSummary } from "./progress.js";
import { call, Refusal } from "./server.js";
import { chooseFaces, preferences } from "./settings.js";
import { tableForm } from "./setup.js";
import { column, link, notify, segments, waiting } from "./widgets.js";

let source = "due";

/** @param {Page} page */
export async function practiseScreen(page) {
  /** @type {Lesson | null} */
  let lesson = null;
  let task = 0;
  onKeys({ ArrowRight: () => lesson?.step(1), ArrowLeft: () => lesson?.step(-1) }, page.signal);

  const next = async () => {
    const own = ++task;
    lesson = null;
    const slow = setTimeout(
      () => page.signal.aborted || fill(page.root, waiting("Finding a position…")),
      200,
    );
    try {
      const exercise = await nextExercise(page.signal);
      if (own === task) show(exercise);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const problem = h("p", { class: "problem", role: "alert" }, error.message);
      fill(
        page.root,
        column(
          "Practise",
          card(
            "No position yet",
            problem,
            tableForm({ hasLevels: false }),
            button("Try again", next, PRIMARY),
          ),
        ),
      );
    } finally {
      clearTimeout(slow);
    }
  };

  /** @param {Exercise} exercise */
  const show = (exercise) => {
    const { key, attempts, seating, scene, choice, totals } = exercise;
    const table = new Table(seating);
    const { text: coach, buttons: actions } = coachPanel("This position");
    const progress = h("div");
    const showProgress = async () =>
      fill(progress, progressSummary(await call("practice/progress", {}, page.signal)));
    const ask = () => {
      fill(coach, introduction(exercise));
      table.show(scene, 0, { totals: totals.some(Boolean) ? totals : undefined });
      table.ask(choice, "Find the best move.", answer);
    };

    /** @param {ChosenMove} move */
    const answer = async (move) => {
      fill(coach, waiting("Judging…"));
      const request = { key, attempts, tile: move.tile, on: move.on };
      const marked = await call("practice/answer", request, page.signal).catch((error) => {
        if (error instanceof Refusal && error.isOutOfDate) next();
        else ask();
        throw error;
      });
      notify();
      const tried = rankedAs(marked.answer, move);
      const miss = `${tried.label} costs ${tried.cost}. Best is ${marked.answer.moves[0].label}.`;
      lesson = new Lesson(table, marked.answer, seating.names);
      const comesBack =
        marked.comesBack !== null &&
        h("p", { class: "note" }, `This position comes back in ${duration(marked.comesBack)}.`);
      fill(
        coach,
        tried.isRight ? praise(marked.answer, tried) : verdict(false, miss),
        lesson.element,
        comesBack,
      );
      const onward = button("Next position", next, PRIMARY);
      fill(actions, onward);
      focus(onward);
      showProgress();
      nextExercise().catch(() => {}); // the server keeps it, so that it comes at once
    };

    chooseFaces(seating.highest);
    fill(actions, sourceChoice(exercise.due, next));
    const rules = card(
      "Fresh positions",
      tableForm({ hasLevels: false }),
      button("Use these rules", () => choose("fresh", next)),
    );
    fill(
      page.root,
      h("h1", { class: "spoken" }, "Practise"),
      stage(
        table.element,
        [coach, actions],
        [progress, link("Your progress", "#/practise/progress"), rules],
      ),
    );
    window.scrollTo(0, 0);
    ask();
    call("practice/judge", { key }).catch(() => {});
    showProgress();
  };

  await next();
}

/** @param {AbortSignal} [signal] */
function nextExercise(signal) {
  const table = { rules: preferences.rules, players: preferences.opponents.length + 1 };
  return call("practice/next", { table, source }, signal);
}

/**
 * @param {string} chosen
 * @param {() => void} next
 */
function choose(chosen, next) {
  source = chosen;
  next();
}

/**
 * @param {number} due
 * @param {() => void} next
 */
function sourceChoice(due, next) {
  if (!due)
    return h(
      "p",
      { class: "note" },
      "None of your mistakes is due. They come from the reviews of your games.",
    );
  return segments(
    "Positions",
    [
      ["due", `My mistakes (${due})`],
      ["fresh", "Fresh positions"],
    ],
    source,
    (chosen) => choose(chosen, next),
  );
}

/** @param {Exercise} exercise */
function introduction({ game, attempts, rules, roundsLeft, totals }) {
  const origin = game === null ? "A fresh position" : `Your mistake in game ${game}`;
  const rounds = roundsLeft ? `${counted(roundsLeft, "round")} after this one` : "the last round";
  return [
    verdict(
      null,
      attempts ? (game === null ? "One that you missed before" : `${origin}, again`) : origin,
    ),
    h(
      "p",
      { class: "note" },
      `Rules: ${rules}.`,
      totals.some(Boolean) && ` Scores count: ${rounds}.`,
    ),
  ];
}

/** @param {number} seconds */
function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return counted(minutes, "minute");
  return minutes < 23 * 60
    ? counted(Math.round(minutes / 60), "hour")
    : counted(Math.round(minutes / 1440), "day");
}
