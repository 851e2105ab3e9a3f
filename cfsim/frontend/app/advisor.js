// Advice at a real table. The position is tapped in once. After that, each turn is a tap or two.

import { button, fill, focus, h, icon, PRIMARY, withoutDoubleTaps } from "../dom.js";
import { verdict } from "../lesson.js";
import { card, folded } from "../panels.js";
import { tileGrid, tileKey } from "./pickers.js";
import { countFields, doublesCard, endsCard, handCard, yardField } from "./position-form.js";
import { call, Refusal } from "./server.js";
import {
  loadSitting,
  namesIn,
  noFacts,
  realTablePage,
  save,
  setting,
  sittingForm,
} from "./sitting.js";
import { checkbox, hintView, waiting } from "./widgets.js";

/** @param {Page} page */
export async function advisorScreen({ root, signal }) {
  const sitting = await loadSitting();
  signal.throwIfAborted();
  fill(root, new Advisor(sitting, signal).element);
}

class Advisor {
  #turn = withoutDoubleTaps(h("section", { class: "card turn-card", "aria-label": "This turn" }));
  #hand = h("div");
  #table = h("div", { class: "stack" });
  #counts = h("div", { class: "fields" });
  #bar = h("div", { class: "row bar" });
  #sitting;
  #signal;
  /** @type {Facts[]} The position before each turn that was entered. */
  #earlier = [];
  /** Counts the changes, so that an answer for an earlier position is dropped. */
  #task = 0;

  /**
   * @param {Sitting} sitting
   * @param {AbortSignal} signal
   */
  constructor(sitting, signal) {
    this.#sitting = sitting;
    this.#signal = signal;
    const { players, names, rules } = sittingForm(sitting, () => this.#edited());
    const others = card("Tile counts", players, this.#counts, names);
    const form = h(
      "div",
      { class: "position" },
      this.#hand,
      h("div", { class: "stack" }, this.#table, others, card("House rules", rules)),
    );
    this.element = realTablePage(h("div", { class: "advisor" }, this.#turn, form, this.#bar));
    this.#drawForm();
    this.#idle();
    if (sitting.facts.history.length) this.#prompt();
  }

  #drawForm() {
    const sitting = this.#sitting;
    const change = (/** @type {Partial<Facts>} */ changes) => {
      Object.assign(sitting.facts, changes);
      save(sitting);
      this.#edited();
    };
    const useScores = (/** @type {boolean} */ isOn) => {
      sitting.usesScores = isOn;
      change({});
    };
    fill(this.#hand, handCard(sitting, change));
    fill(this.#table, endsCard(sitting, change), doublesCard(sitting, change));
    fill(
      this.#counts,
      countFields(sitting, change),
      yardField(sitting, change),
      sitting.scores.length > 0 &&
        checkbox("Use the score pad's round and totals", sitting.usesScores, useScores),
    );
  }

  #edited() {
    this.#drawForm();
    this.#idle();
  }

  #idle() {
    this.#task += 1;
    this.#turn.classList.add("idle");
    fill(
      this.#turn,
      h("h2", {}, "Which tile, and where?"),
      h(
        "p",
        {},
        "Tap in your hand and the open ends. The doubles and the tile counts make the advice better.",
      ),
      h("p", { class: "note" }, "On later turns, you only tap what each player did."),
    );
    const advise = () => {
      this.#sitting.facts.turn = 0;
      save(this.#sitting);
      this.#prompt();
    };
    const { turn } = this.#sitting.facts;
    const resume =
      turn > 0 && button(`${namesIn(this.#sitting)[turn]}'s turn`, () => this.#prompt());
    fill(
      this.#bar,
      button("Get advice", advise, { class: "button primary large" }),
      resume,
      button("New round", () => this.#set(noFacts())),
    );
  }

  /** @param {Facts} facts */
  #set(facts, canUndo = true) {
    if (canUndo) this.#earlier.push(this.#sitting.facts);
    this.#sitting.facts = facts;
    save(this.#sitting);
    this.#drawForm();
    if (facts.hand.length || facts.history.length) this.#prompt();
    else {
      this.#idle();
      this.#bar.append(this.#undoButton());
    }
  }

  /** Give advice if it is the player's turn, and otherwise ask what was done. */
  async #prompt() {
    const task = ++this.#task;
    const { hand, others, turn, history } = this.#sitting.facts;
    this.#turn.classList.remove("idle");
    fill(this.#bar);
    window.scrollTo(0, 0);
    if (history.length && (!hand.length || others.includes(0))) {
      const pad = h("a", { class: "button primary", href: "#/table/scores" }, "Enter the scores");
      this.#write(verdict(null, "The round is over"), h("div", { class: "row" }, pad));
      return;
    }
    fill(this.#turn, waiting(turn ? "One moment…" : "Thinking…"));
    try {
      const advice = turn ? null : await call("table/advice", this.#sitting, this.#signal);
      const options = await call("table/options", this.#sitting, this.#signal);
      if (task === this.#task)
        this.#write(advice ? this.#ownTurn(advice, options) : this.#theirTurn(options));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (task !== this.#task) return;
      this.#idle();
      this.#turn.classList.remove("idle");
      this.#write(h("p", { class: "problem", role: "alert" }, error.message));
    }
  }

  /**
   * @param {TableAdvice} advice
   * @param {TurnOptions} options
   */
  #ownTurn(advice, { moves, hasDrawn, mayKeep }) {
    const best = advice.move;
    if (!best) {
      const { hand, played } = this.#sitting.facts;
      const isSeen = (/** @type {TileName} */ tile) => [...hand, ...played].includes(tile);
      const grid = tileGrid(
        "The tile that you drew",
        setting(this.#sitting, "set"),
        (tile) => ({ "aria-disabled": isSeen(tile) }),
        (tile) => isSeen(tile) || this.#enter("draw", { tile, on: null }),
      );
      const pass = () => this.#enter("pass");
      if (advice.action === "pass" && this.#sitting.facts.yard !== null)
        return [verdict(null, advice.text[0]), button("I passed", pass, PRIMARY)];
      return [
        verdict(null, hasDrawn ? "Nothing fits yet: draw again." : advice.text[0]),
        h("p", {}, "Tap the tile that you drew."),
        grid,
        button("The yard is empty", pass),
      ];
    }
    const shouldKeep = best.tile === "keep";
    const move = shouldKeep ? moves[0] : best;
    const label = `I played ${move.tile} on ${move.on}`;
    return [
      hintView(advice, advice.assumptions),
      h(
        "div",
        { class: "row" },
        button(label, () => this.#enter("play", move), shouldKeep ? {} : PRIMARY),
        mayKeep && button("I kept it", () => this.#enter("pass"), shouldKeep ? PRIMARY : {}),
      ),
      moves.length > 1 && folded("I played another move", this.#moveKeys(moves)),
    ];
  }

  /** @param {TurnOptions} options */
  #theirTurn({ moves, hasDrawn, mayDraw }) {
    const name = namesIn(this.#sitting)[this.#sitting.facts.turn];
    const buttons = [
      mayDraw && button(hasDrawn ? "Drew again" : "Drew a tile", () => this.#enter("draw")),
      button(hasDrawn ? "Did not play" : "Passed: no yard", () => this.#enter("pass")),
    ];
    return [
      verdict(null, hasDrawn ? `${name} drew. And then?` : `What did ${name} play?`),
      moves.length > 0 && this.#moveKeys(moves),
      h("div", { class: "row" }, buttons),
    ];
  }

  /**
   * A row of tiles for each number that can be played on.
   * @param {Move[]} moves
   */
  #moveKeys(moves) {
    const numbers = [...new Set(moves.map(({ on }) => on ?? 0))].sort((a, b) => b - a);
    const rows = numbers.map((number) => {
      const far = (/** @type {Move} */ { tile }) =>
        tile.split("-").reduce((sum, half) => sum + Number(half), -number);
      const keys = moves
        .filter(({ on }) => on === number)
        .sort((a, b) => far(b) - far(a))
        .map((move) =>
          tileKey(`${number}-${far(move)}`, () => this.#enter("play", move), {
            "aria-label": `${move.tile} on ${number}`,
          }),
        );
      return h("div", {}, keys);
    });
    const grid = h(
      "div",
      { class: "tile-grid", role: "group", "aria-label": "Tiles that fit" },
      rows,
    );
    grid.style.setProperty("--columns", "10");
    return [h("p", { class: "note" }, "The top half is the end that it covered."), grid];
  }

  /**
   * @param {Step["action"]} action
   * @param {Move} [move]
   */
  async #enter(action, move) {
    if (this.#turn.inert) return;
    this.#turn.inert = true; // until this turn has been entered
    const request = { sitting: this.#sitting, action, ...move };
    const facts = await call("table/turn", request, this.#signal).finally(() => {
      this.#turn.inert = false;
    });
    this.#set(facts);
  }

  #undoButton() {
    const undo = () => {
      const facts = this.#earlier.pop();
      if (facts) this.#set(facts, false);
    };
    return button([icon("undo"), "Undo"], undo, {
      class: "button quiet",
      disabled: !this.#earlier.length,
    });
  }

  /** @param {Child[]} children */
  #write(...children) {
    const restart = button("New round", () => this.#set(noFacts()), { class: "button quiet" });
    fill(this.#turn, children, h("div", { class: "row spread" }, this.#undoButton(), restart));
    focus(this.#turn.querySelector("h2") ?? this.#turn);
  }
}
