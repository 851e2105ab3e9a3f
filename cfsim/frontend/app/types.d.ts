// What the server's calls take and give. `web/services.py` lists them.

interface RulesChoice {
  preset: string;
  changes: Record<string, string>;
}

interface Preferences {
  opponents: string[];
  rules: RulesChoice;
  tutor: boolean;
  faces: "auto" | "pips" | "numerals";
  pace: "slow" | "normal" | "fast";
}

type Option = [value: string, label: string];

interface Start {
  names: string[];
  opponents: Option[];
  presets: Record<string, Record<string, string | number | object | null>>;
  /** A field without choices is a number. */
  fields: { name: string; label: string; choices: Option[] }[];
  faces: Face[];
  preferences: Preferences;
}

interface RulesInWords {
  title: string;
  words: Record<string, string>;
  dealt: number;
  rounds: number;
}

interface GameSummary {
  game: number;
  time: number;
  /** If there is one, the rest is missing. */
  error?: string;
  opponents: string[];
  rules: string;
  totals: number[];
  roundsPlayed: number;
  rounds: number;
  isBranch: boolean;
}

interface GameState {
  version: string;
  seating: Seating;
  rules: string;
  rounds: number;
  /** From the round of the player's last move. */
  scenes: RoundScene[];
  scores: ScoreRow[];
  choice: Choice | null;
  canUndo: boolean;
  outcome: string;
}

interface Exercise {
  key: string;
  attempts: number;
  game: number | null;
  due: number;
  rules: string;
  seating: Seating;
  totals: number[];
  roundsLeft: number;
  scene: Scene;
  choice: Choice;
}

type Levels = [lowest: number, highest: number];

interface ChoiceFigures {
  games: number;
  choices: number;
  lost: number;
  levels: Levels;
}

interface Habit {
  line: string;
  times: number;
  points: number;
}

interface Progress {
  games: (ChoiceFigures & { game: number; soFar: Levels })[];
  recent: (ChoiceFigures & { habit: Habit | null }) | null;
  days: { day: string; tried: number; right: number; lost: number }[];
  due: number;
  reviewsWaiting: number;
}

interface Facts {
  hand: TileName[];
  ends: number[];
  played: TileName[];
  foot: number | null;
  toes: number;
  yard: number | null;
  others: (number | null)[];
  turn: number;
  history: [seat: number, action: Step["action"], playable: number[]][];
}

interface Sitting {
  revision: number;
  rules: RulesChoice;
  names: string[];
  scores: number[][];
  usesScores: boolean;
  facts: Facts;
}

interface TableAdvice extends Hint {
  action: "play" | "keep" | "draw" | "pass";
  assumptions: string[];
}

interface TurnOptions {
  moves: Move[];
  hasDrawn: boolean;
  mayDraw: boolean;
  mayKeep: boolean;
}

type Nothing = Record<string, never>;
type OfGame = { game: number };
type OfPosition = OfGame & { version: string };
type TableChoice = { rules: RulesChoice; players: number };

/** For each call, its request and its answer. */
interface Calls {
  start: [Nothing, Start];
  status: [Nothing, { delay: string }];
  preferences: [Preferences, null];
  rules: [TableChoice, RulesInWords];
  games: [Nothing, GameSummary[]];
  "game/new": [{ key: string; opponents: string[]; rules: RulesChoice }, OfGame];
  "game/branch": [OfGame & { key: string; round: number; step: number }, OfGame];
  "game/state": [OfGame, GameState];
  "game/move": [OfPosition & ChosenMove, GameState];
  "game/undo": [OfPosition, GameState];
  "game/hint": [OfPosition, Hint];
  "game/tutor": [OfPosition & ChosenMove, { warning: string[] | null }];
  "game/review": [OfGame, { done: number; total: number; game: RecordedGame | null }];
  "practice/next": [{ table: TableChoice; source: string }, Exercise];
  "practice/judge": [{ key: string }, null];
  "practice/answer": [
    Move & { key: string; attempts: number },
    { answer: Answer; comesBack: number | null },
  ];
  "practice/progress": [Nothing, Progress];
  "table/load": [Nothing, Sitting];
  "table/save": [Sitting, { revision: number }];
  "table/advice": [Sitting, TableAdvice];
  "table/options": [Sitting, TurnOptions];
  "table/turn": [{ sitting: Sitting; action: Step["action"] } & Partial<Move>, Facts];
  "table/rounds": [Sitting, string[]];
  "table/chances": [Sitting, { chances: number[]; intervals: string[] }];
}

/** Where a screen draws itself. `signal` says when the user has left it. */
interface Page {
  root: HTMLElement;
  signal: AbortSignal;
}
