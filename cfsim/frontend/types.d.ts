// What Python sends. `reports/scenes.py`, `answers.py` and `replay.py` make these.
// Lengths are in hundredths of a tile's width, and angles are in degrees.

/** A tile's name, such as "9-4". */
type TileName = string;
/** The tiles, or only how many there are. */
type Holding = TileName[] | number;
/** The numbers that a player has drawn or passed on, and those of them that they still lack. */
type DrewOn = [ever: number[], still: number[]];
type LaidTile = [
  near: number,
  far: number,
  x: number,
  y: number,
  angle: number,
  anchorX: number,
  anchorY: number,
];
/** `openedBy` and `coveredBy` are indexes of tiles. An end that stays open has -1. */
type End = [
  number: number,
  x: number,
  y: number,
  angle: number,
  openedBy: number,
  coveredBy: number,
  isToe: number,
];

interface Face {
  pips: [x: number, y: number][];
  radius: number;
  ink: string;
}

interface Seating {
  names: string[];
  details: string[];
  /** The seat whose hand is nearest. */
  seat: number;
  highest: number;
}

interface Step {
  seat: number | null;
  action: "play" | "draw" | "pass";
  text: string;
  tile?: TileName;
  drewOn?: DrewOn;
}

interface Ending {
  text: string;
  points: number[];
  hands?: TileName[][];
  notes?: string[];
}

/** A round or a part of one: a position, and the steps that follow it. */
interface Scene {
  title: string;
  tiles: LaidTile[];
  ends: End[];
  start: { laid: number; hands: Holding[]; yard: Holding; drewOn: DrewOn[] };
  steps: Step[];
  ending: Ending | null;
  /** Overrides the seating's. */
  seat?: number;
}

interface RoundScene extends Scene {
  round: number;
}

interface Move {
  /** Or "keep". */
  tile: TileName;
  on: number | null;
}

interface Place {
  end: number;
  tile: LaidTile;
}

interface LegalMove extends Move {
  /** The one with the most room comes first. */
  places: Place[];
}

interface Choice {
  moves: LegalMove[];
  canKeep: boolean;
}

interface ChosenMove extends Move {
  end: number | null;
}

interface ScoreRow {
  title: string;
  points: number[];
}

interface Grid {
  title: string;
  headers: string[];
  rows: string[][];
  note: string;
}

interface Hint {
  move: Move | null;
  text: string[];
  grids: Grid[];
  notes: string[];
}

interface RankedMove extends Move {
  label: string;
  isRight: boolean;
  cost: string;
  behind: string;
}

interface Answer {
  /** Best first. */
  moves: RankedMove[];
  reason: string;
  /** One typical deal, played on after the best move and after another. */
  lines: { label: string; scene: Scene }[];
}

interface Mistake {
  round: number;
  step: number;
  title: string;
  grade: string;
  played: Move & { label: string };
  cost: string;
  scene: Scene;
  choice: Choice;
  answer: Answer;
}

interface JudgedChoice {
  round: number;
  /** How many of the round's steps have happened once it is made. */
  after: number;
  title: string;
  played: string;
  remark: string;
  /** Empty for a mistake, whose answer has them. */
  moves: RankedMove[];
}

interface Review {
  verdict: string;
  grids: Grid[];
  values: [round: number, step: number, margin: number][];
  split: [margin: number, deal: number, choices: number, luck: number];
}

interface RecordedGame {
  seating: Seating;
  rules: string;
  scenes: RoundScene[];
  scores: ScoreRow[];
  outcome: string;
  choices: JudgedChoice[];
  mistakes: Mistake[];
  review: Review | null;
}

type Child = Node | string | number | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | null | undefined | EventListener>;
