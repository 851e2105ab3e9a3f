// A Chicken Foot player. Try it with: cfsim run --strategies bot.toml,greedy --games 1000
const readline = require("node:readline");

const halves = (tile) => tile.split("-").map(Number);

// Get rid of doubles and high-scoring tiles, and leave open a number that we hold many of.
function value(move, request) {
  const [high, low] = halves(move.tile);
  const cost = move.tile === "0-0" ? request.rules.double_blank : high + low;
  const leftOpen = move.on === high ? low : high;
  const held = request.hand.filter((tile) => halves(tile).includes(leftOpen)).length;
  return (high === low ? 100 : 0) + cost + 2 * held;
}

function choose(request) {
  let best = request.legal[0];
  for (const move of request.legal) {
    if (value(move, request) > value(best, request)) best = move;
  }
  return best;
}

// Each line of input is one request, and gets one line in answer. Debug with console.error.
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  const move = choose(request);
  console.log(JSON.stringify({ id: request.id, action: "play", tile: move.tile, on: move.on }));
});
