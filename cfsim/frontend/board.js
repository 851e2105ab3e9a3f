// The tiles that have been laid, and a marker at each open end.

import { Camera, distance, middleOf } from "./camera.js";
import { classes, counted, focus, h, iconButton, svg } from "./dom.js";
import { tileShape } from "./tiles.js";

/** @typedef {import("./camera.js").Point} Point */

const REACH = 48; // pixels from a marker within which a tap or a drop counts
const ZOOM_STEP = 1.7;
const FLIGHT = { duration: 260, easing: "cubic-bezier(.2, .7, .3, 1)" };

export class Board {
  #lines = svg("path", { class: "lines" });
  #tileLayer = svg("g", { class: "laid-tiles", role: "img" });
  #endLayer = svg("g");
  #world = svg("g", { class: "world" }, this.#lines, this.#tileLayer, this.#endLayer);
  /** @type {Map<string, SVGElement>} */
  #tiles = new Map();
  /** @type {Map<number, SVGElement>} */
  #markers = new Map();
  /** @type {number[]} */
  #offered = [];
  /** @type {Point} */
  #latest = { x: 0, y: 0 };
  #camera;

  /** @param {(end: number | null) => void} onTap Gets the offered end that was tapped, if any. */
  constructor(onTap) {
    const drawing = svg("svg", { role: "group", "aria-label": "The table" }, this.#world);
    const zoomIn = () =>
      this.#camera.zoomBy(ZOOM_STEP, this.#camera.isZoomed ? undefined : this.#latest);
    const zoom = h(
      "div",
      { class: "zoom" },
      iconButton("fit", "Show the whole table", () => this.#camera.showAll(), { class: "fit" }),
      iconButton("plus", "Zoom in", zoomIn, { class: null }),
    );
    this.element = h("div", { class: "board" }, drawing, zoom);
    this.#camera = new Camera(this.element, this.#world);
    drawing.addEventListener("click", (event) => {
      // A screen reader's click may have no position.
      const marker = [...this.#markers].find(([, each]) => each === event.target)?.[0];
      if (!this.#camera.wasDragged) onTap(this.endNear(event) ?? marker ?? null);
    });
    drawing.addEventListener("keydown", (event) => {
      const end = this.#offered.find((each) => this.#markers.get(each) === event.target);
      if (end === undefined) return;
      const move = ARROWS[event.key];
      if (move) this.focusEnd(this.#offered.indexOf(end) + move);
      else if (event.key === "Enter" || event.key === " ") onTap(end);
      else return;
      event.preventDefault();
    });
  }

  /**
   * @param {LaidTile[]} tiles
   * @param {Map<number, End>} ends The open ones, by their index.
   * @param {number} recent How many of the last tiles to outline.
   * @param {Point} [origin] Where on the screen the last tile flies in from.
   */
  show(tiles, ends, recent, origin) {
    const wanted = new Map(tiles.map((tile) => [tile.join(), tile]));
    for (const [key, element] of this.#tiles) {
      if (wanted.has(key)) continue;
      element.remove();
      this.#tiles.delete(key);
    }
    [...wanted].forEach(([key, tile], index) => {
      const age = tiles.length - index;
      const element = this.#tiles.get(key) ?? this.#add(key, tile, age === 1 ? origin : undefined);
      element.setAttribute(
        "class",
        classes("tile", age <= recent && "recent", age === 1 && "latest"),
      );
    });
    const lines = tiles.map(([, , x, y, , anchorX, anchorY]) => `M${anchorX} ${anchorY}L${x} ${y}`);
    this.#lines.setAttribute("d", lines.join(""));
    this.#showEnds(ends);
    const numbers = [...ends.values()].map(([number]) => number).sort((a, b) => b - a);
    const summary = `${counted(tiles.length, "tile")} laid. Ends: ${numbers.join(", ") || "none"}.`;
    this.#tileLayer.setAttribute("aria-label", summary);
    const [, , x, y] = tiles.at(-1) ?? [0, 0, 0, 0];
    this.#latest = { x, y };
    if (!tiles.length) this.#camera.showAll();
    this.#camera.include(tiles);
  }

  /**
   * Mark the ends that can be chosen.
   * @param {Map<number, string>} labels By the end's index.
   */
  offer(labels) {
    this.#offered = [...labels.keys()];
    this.#world.classList.toggle("offering", labels.size > 0);
    for (const [end, marker] of this.#markers) {
      const label = labels.get(end);
      marker.classList.toggle("target", Boolean(label));
      const attributes = { role: "button", tabindex: "0", "aria-label": label ?? "" };
      for (const [name, value] of Object.entries(attributes)) {
        if (label) marker.setAttribute(name, value);
        else marker.removeAttribute(name);
      }
      marker.setAttribute("aria-hidden", String(!label));
      if (label) this.#endLayer.append(marker); // so that it is on top
    }
    if (labels.size && !this.#offered.some((end) => this.#isInView(end))) this.#camera.showAll();
  }

  /** @param {number} index Among the offered ends. */
  focusEnd(index) {
    const end = this.#offered.at(index % this.#offered.length);
    if (end === undefined) return;
    if (!this.#isInView(end)) this.#camera.showAll();
    focus(this.#markers.get(end));
  }

  /**
   * Find the nearest of the offered ends, if it is near enough.
   * @param {Point} point On the screen.
   */
  endNear(point) {
    const away = (/** @type {number} */ end) => distance(this.#middleOf(end), point);
    return (
      this.#offered.filter((end) => away(end) < REACH).sort((a, b) => away(a) - away(b))[0] ?? null
    );
  }

  /** @param {number | null} aimed The end that a dragged tile would land on. */
  aimAt(aimed) {
    for (const [end, marker] of this.#markers) marker.classList.toggle("aimed", end === aimed);
  }

  /** @param {number} end */
  #middleOf(end) {
    return middleOf(this.#markers.get(end) ?? this.element);
  }

  /** @param {number} end */
  #isInView(end) {
    const { x, y } = this.#middleOf(end);
    const { left, right, top, bottom } = this.element.getBoundingClientRect();
    return left < x && x < right && top < y && y < bottom;
  }

  /**
   * @param {string} key
   * @param {LaidTile} tile
   * @param {Point} [origin]
   */
  #add(key, [near, far, x, y, angle], origin) {
    const flying = svg("g", {}, tileShape(near, far, angle));
    const name = `${Math.max(near, far)}-${Math.min(near, far)}`;
    const element = svg("g", { transform: `translate(${x} ${y})`, "data-tile": name }, flying);
    this.#tileLayer.append(element);
    this.#tiles.set(key, element);
    if (origin && !matchMedia("(prefers-reduced-motion: reduce)").matches) {
      const home = middleOf(element);
      const [dx, dy] = [origin.x - home.x, origin.y - home.y].map(
        (each) => each / this.#camera.scale,
      );
      flying.animate({ transform: [`translate(${dx}px, ${dy}px) scale(1.3)`, "none"] }, FLIGHT);
    }
    return element;
  }

  /** @param {Map<number, End>} ends */
  #showEnds(ends) {
    const hasFoot = [...ends.values()].some(([, , , , , , isToe]) => isToe);
    this.#markers.clear();
    for (const [index, [number, x, y, angle, , , isToe]] of ends) {
      const kind = classes("end", isToe ? "toe" : hasFoot && "waiting");
      const marker = svg("g", { class: kind, "data-end": index }, svg("circle", { r: 46 }));
      marker.append(svg("text", { y: 20 }, number));
      const outward = `rotate(${angle}deg) translate(${isToe ? 72 : 58}px) rotate(${-angle}deg)`;
      marker.style.transform = `translate(${x}px, ${y}px) scale(var(--marker)) ${outward}`;
      this.#markers.set(index, marker);
    }
    this.#endLayer.replaceChildren(...this.#markers.values());
    this.offer(new Map());
  }
}

/** @type {Record<string, number>} */
export const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
