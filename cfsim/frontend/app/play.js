// A game in play. The server answers a move with all that follows, which is shown step by step.

import { button, fill, focus, h, icon, onKeys, PRIMARY } from "../dom.js";
import { verdict } from "../lesson.js";
import { card, coachPanel, roundResult, scoreSheet, stage, totalsOf } from "../panels.js";
import { Table } from "../table.js";
import { call, pause, Refusal } from "./server.js";
import { chooseFaces, prefer, preferences } from "./settings.js";
import { checkbox, hintView, link, notify, waiting } from "./widgets.js";

const MILLISECONDS_A_STEP = { slow: 1200, normal: 650, fast: 120 };

/**
 * @param {Page} page
 * @param {number} number
 */
export async function playScreen({ root, signal }, number) {
  fill(root, waiting("Opening the game…"));
  const state = await call("game/state", { game: number }, signal);
  chooseFaces(state.seating.highest);
  const screen = new PlayScreen(number, state, signal);
  fill(root, h("h1", { class: "spoken" }, `Game ${number}`), screen.element);
  screen.resume(state);
}

class PlayScreen {
  #panel = coachPanel("Advice and results");
  #scores = h("div", { class: "card" });
  #log = h("ol", { class: "log" });
  #number;
  #state;
  #signal;
  #table;
  /** The round in view, and how many of its steps have been shown. */
  #at = { round: 0, count: 0 };
  /** Counts what the screen has started to do, so that an older task knows to stop. */
  #task = 0;
  #isAsking = false;
  #isSending = false;

  /**
   * @param {number} number
   * @param {GameState} state
   * @param {AbortSignal} signal
   */
  constructor(number, state, signal) {
    this.#number = number;
    this.#state = state;
    this.#signal = signal;
    this.#table = new Table(state.seating);
    const links = h(
      "div",
      { class: "row" },
      link("New game", "#/play"),
      link("Review so far", `#/review/${number}`),
    );
    this.element = stage(
      this.#table.element,
      [this.#panel.text, this.#panel.buttons],
      [this.#scores, card("Latest moves", this.#log), links],
    );
    onKeys({ h: () => this.#hint(), u: () => this.#undo() }, signal);
    document.addEventListener("visibilitychange", () => this.#catchUp(), { signal });
    window.addEventListener("focus", () => this.#catchUp(), { signal });
  }

  /**
   * Show a game as it stands, from the player's last move or else from the deal.
   * @param {GameState} state
   */
  resume(state) {
    const [{ round, steps }] = state.scenes;
    this.#state = state;
    const [, ...afterOpening] = steps.filter(({ action }) => action === "play");
    const hasMoved = afterOpening.some(({ seat }) => seat === 0);
    this.#at = { round, count: hasMoved ? steps.length : 0 };
    this.#follow();
  }

  get #scene() {
    const { scenes } = this.#state;
    return scenes.find(({ round }) => round === this.#at.round) ?? scenes[0];
  }

  get #position() {
    return { game: this.#number, version: this.#state.version };
  }

  /** Show the steps that have not been shown yet, and then ask for a move or give the result. */
  async #follow() {
    const task = ++this.#task;
    const { steps, ending } = this.#scene;
    this.#isAsking = false;
    this.#write(null, this.#usualActions());
    this.#draw();
    while (this.#at.count < steps.length) {
      const isQuick =
        steps[this.#at.count].action !== "play" && steps[this.#at.count - 1]?.action !== "play";
      await pause(MILLISECONDS_A_STEP[preferences.pace] * (isQuick ? 0.6 : 1));
      if (task !== this.#task || this.#signal.aborted) return;
      this.#at.count += 1;
      this.#draw(true);
    }
    if (ending) this.#showResult(ending);
    else this.#ask();
  }

  #draw(isAnimated = false) {
    const { seating, scores, rules, rounds } = this.#state;
    const { round, count } = this.#at;
    const scene = this.#scene;
    const hasEnded = count === scene.steps.length && scene.ending !== null;
    const rows = scores.slice(0, hasEnded ? round + 1 : round);
    const turn = hasEnded ? null : (scene.steps[count]?.seat ?? 0);
    this.#table.show(scene, count, {
      turn,
      totals: totalsOf(rows, seating.names.length),
      isAnimated,
    });
    const note = h("p", { class: "note" }, `The lowest total wins. Rules: ${rules}.`);
    fill(
      this.#scores,
      h("h2", {}, `Round ${round + 1} of ${rounds}`),
      scoreSheet(seating.names, rows),
      note,
    );
    fill(
      this.#log,
      scene.steps
        .slice(0, count)
        .slice(-8)
        .reverse()
        .map(({ text }) => h("li", {}, text)),
    );
  }

  #ask() {
    const { choice } = this.#state;
    if (!choice) return;
    const last = this.#scene.steps.at(-1);
    const hasDrawn = last?.seat === 0 && last.action === "draw";
    this.#isAsking = true;
    this.#write(null, this.#usualActions());
    this.#table.ask(choice, hasDrawn ? `You drew ${last.tile}.` : "Your turn.", (move) =>
      this.#consider(move),
    );
    // The tutor's verdict is then ready by the time that a tile is laid.
    if (preferences.tutor && choice.moves.length > 1)
      call("game/hint", this.#position).catch(() => {});
  }

  /** @param {ChosenMove} move */
  async #consider(move) {
    const task = ++this.#task;
    this.#isAsking = false;
    this.#isSending = true;
    this.#write(null, this.#usualActions());
    const request = { ...this.#position, ...move };
    // If the tutor cannot answer, the move is still played, or else refused with the reason.
    const found = preferences.tutor ? await call("game/tutor", request).catch(() => null) : null;
    if (task !== this.#task) return;
    if (!found?.warning) {
      await this.#play(move);
      return;
    }
    this.#isSending = false;
    const back = button("Take it back", () => this.#takeBack(), PRIMARY);
    const text = found.warning.join(" ");
    const warning = [
      verdict(false, "Are you sure?"),
      h("p", {}, text[0].toUpperCase() + text.slice(1)),
    ];
    this.#write(warning, [
      back,
      button("Play it anyway", () => this.#isSending || this.#play(move)),
    ]);
    focus(back);
  }

  #takeBack() {
    if (this.#isSending) return;
    this.#follow();
    this.#table.focusHand();
  }

  /** @param {ChosenMove} move */
  async #play(move) {
    const state = await this.#send(call("game/move", { ...this.#position, ...move }));
    if (!state) return;
    this.#state = state;
    if (move.tile !== "keep") this.#at.count += 1;
    if (this.#panel.buttons.contains(document.activeElement)) focus(this.#table.element);
    this.#follow();
  }

  async #undo() {
    if (!this.#canUndo) return;
    this.#task += 1;
    const state = await this.#send(call("game/undo", this.#position));
    if (!state) return;
    const { round, steps } = state.scenes[state.scenes.length - 1];
    this.#state = state;
    this.#at = { round, count: steps.length };
    this.#follow();
  }

  get #canUndo() {
    return this.#state.canUndo && !this.#isSending && !this.#scene.ending;
  }

  /**
   * Wait for a change. If it is refused, show the game as it really is.
   * @param {Promise<GameState>} change
   */
  async #send(change) {
    this.#isSending = true;
    try {
      const state = await change;
      notify();
      return state;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      notify(error.message);
      const current = await call("game/state", { game: this.#number }).catch(() => this.#state);
      this.#isSending = false;
      if (current.version === this.#state.version) this.#follow();
      else this.resume(current);
      return null;
    } finally {
      this.#isSending = false;
    }
  }

  /** Notice moves that were made in another tab. */
  async #catchUp() {
    if (document.hidden || this.#isSending) return;
    const task = this.#task;
    const state = await call("game/state", { game: this.#number }, this.#signal).catch(() => null);
    if (state && task === this.#task && state.version !== this.#state.version) this.resume(state);
  }

  async #hint() {
    if (!this.#isAsking) return;
    const task = this.#task;
    fill(this.#panel.text, waiting("Thinking…"));
    const hint = await call("game/hint", this.#position, this.#signal).finally(() => {
      if (task === this.#task) fill(this.#panel.text);
    });
    if (task !== this.#task) return;
    fill(this.#panel.text, hintView(hint));
    if (hint.move) this.#table.suggest(hint.move);
  }

  /** @param {Ending} ending */
  #showResult(ending) {
    const { seating, scenes, outcome } = this.#state;
    const isLast = this.#scene === scenes.at(-1);
    const nextRound = () => {
      this.#at = { round: this.#at.round + 1, count: 0 };
      focus(this.#table.element);
      this.#follow();
    };
    const onward = isLast
      ? link("Review this game", `#/review/${this.#number}`, "primary")
      : button("Next round", nextRound, PRIMARY);
    this.#table.say(ending.text);
    const heading = verdict(null, isLast ? outcome : `The ${this.#scene.title} is over`);
    this.#write(
      [heading, roundResult(seating.names, ending)],
      [onward, isLast && link("New game", "#/play")],
    );
    focus(onward);
  }

  #usualActions() {
    return [
      button([icon("bulb"), "Hint"], () => this.#hint(), {
        "aria-disabled": !this.#isAsking,
        "data-key": "hint",
      }),
      button([icon("undo"), "Undo"], () => this.#undo(), {
        "aria-disabled": !this.#canUndo,
        "data-key": "undo",
      }),
      checkbox("Tutor", preferences.tutor, (isOn) => prefer({ tutor: isOn })),
    ];
  }

  /**
   * @param {Child} text
   * @param {Child} actions
   */
  #write(text, actions) {
    fill(this.#panel.text, text);
    fill(this.#panel.buttons, actions);
  }
}
