// Where everything is after some of a scene's steps.

/**
 * @typedef {object} Frame
 * @property {number} laid How many of the scene's tiles are on the table.
 * @property {Holding[]} hands
 * @property {Holding} yard
 * @property {DrewOn[]} drewOn
 * @property {Step[][]} lastTurns By seat, the steps of its latest turn.
 * @property {number[]} openEnds Indexes into the scene's ends.
 */

/**
 * @param {Scene} scene
 * @param {number} count
 * @returns {Frame}
 */
export function frameAt(scene, count) {
  let { laid, yard } = scene.start;
  const hands = [...scene.start.hands];
  const drewOn = [...scene.start.drewOn];
  /** @type {Step[][]} */
  const lastTurns = hands.map(() => []);
  scene.steps.slice(0, count).forEach((step, index) => {
    const { seat, action, tile } = step;
    if (action === "play") laid += 1;
    if (seat === null) return;
    if (action === "play") hands[seat] = without(hands[seat], tile);
    if (action === "draw") {
      hands[seat] = along(hands[seat], tile);
      yard = without(yard, tile);
    }
    drewOn[seat] = step.drewOn ?? drewOn[seat];
    lastTurns[seat] = scene.steps[index - 1]?.seat === seat ? [...lastTurns[seat], step] : [step];
  });
  const openEnds = scene.ends.flatMap(([, , , , openedBy, coveredBy], index) =>
    openedBy < laid && (coveredBy < 0 || coveredBy >= laid) ? [index] : [],
  );
  const frame = { laid, hands, yard, drewOn, lastTurns, openEnds };
  const ending = count === scene.steps.length && scene.ending;
  return ending ? { ...frame, hands: ending.hands ?? hands, openEnds: [] } : frame;
}

/** @param {Holding} holding */
export function sizeOf(holding) {
  return typeof holding === "number" ? holding : holding.length;
}

/** @param {Holding} holding */
export function tilesIn(holding) {
  return typeof holding === "number" ? [] : holding;
}

/**
 * @param {Holding} holding
 * @param {TileName} [tile]
 */
function without(holding, tile) {
  return typeof holding === "number" ? holding - 1 : holding.filter((each) => each !== tile);
}

/**
 * @param {Holding} holding
 * @param {TileName} [tile]
 */
function along(holding, tile) {
  return typeof holding === "number" || !tile ? sizeOf(holding) + 1 : [...holding, tile];
}
