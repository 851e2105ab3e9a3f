// Which part of the table is in view. It shows every tile, unless the user zooms in.

/** @typedef {{x: number, y: number}} Point */

const MOST_ZOOM = 5;
const LARGEST_SCALE = 0.42; // pixels to a unit, so that a tile never looks huge
const SMALLEST_MARKER = 0.2; // an end's marker keeps at least this scale, to stay readable
const SMALLEST_PIPS = 0.15; // below this scale pips cannot be counted, so numerals are shown
const ROOM_FOR_ENDS = 200;
const MARGIN = 26; // pixels, since markers do not shrink with the tiles
const GROWTH = 120; // the frame grows by at least this much, so that it seldom changes
const SLIGHT_MOVE = 8; // pixels

export class Camera {
  #viewport;
  #world;
  #frame = { left: 0, right: 0, top: 0, bottom: 0 };
  #zoom = 1;
  /** @type {Point} From the middle of the frame, in the table's units. */
  #pan = { x: 0, y: 0 };
  /** @type {Map<number, Point>} */
  #pointers = new Map();
  #distanceDragged = 0;

  /**
   * @param {HTMLElement} viewport
   * @param {SVGElement} world
   */
  constructor(viewport, world) {
    this.#viewport = viewport;
    this.#world = world;
    new ResizeObserver(() => this.#apply({ isSmooth: true })).observe(viewport);
    viewport.addEventListener("pointerdown", (event) => this.#press(event));
    viewport.addEventListener("pointermove", (event) => this.#drag(event));
    for (const name of /** @type {const} */ (["pointerup", "pointercancel", "pointerleave"])) {
      viewport.addEventListener(name, (event) => this.#pointers.delete(event.pointerId));
    }
    viewport.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  /** Whether the latest press moved the table, and so was not a tap. */
  get wasDragged() {
    return this.#distanceDragged > SLIGHT_MOVE;
  }

  /** @param {LaidTile[]} tiles */
  include(tiles) {
    const frame = { left: -480, right: 480, top: -480, bottom: 480 };
    /** @param {number} edge @param {number} needed */
    const grown = (edge, needed) => (needed > edge ? Math.max(needed, edge + GROWTH) : edge);
    for (const [, , x, y] of tiles) {
      frame.left = -grown(-frame.left, ROOM_FOR_ENDS - x);
      frame.right = grown(frame.right, ROOM_FOR_ENDS + x);
      frame.top = -grown(-frame.top, ROOM_FOR_ENDS - y);
      frame.bottom = grown(frame.bottom, ROOM_FOR_ENDS + y);
    }
    this.#frame = frame;
    this.#apply({ isSmooth: true });
  }

  /**
   * @param {number} factor
   * @param {Point} [towards] A point of the table to bring to the middle.
   */
  zoomBy(factor, towards) {
    this.#zoom = Math.min(Math.max(this.#zoom * factor, 1), MOST_ZOOM);
    const { left, right, top, bottom } = this.#frame;
    if (towards)
      this.#pan = { x: towards.x - (left + right) / 2, y: towards.y - (top + bottom) / 2 };
    this.#apply({ isSmooth: true });
  }

  showAll() {
    this.zoomBy(0);
  }

  get isZoomed() {
    return this.#zoom > 1;
  }

  get scale() {
    const { left, right, top, bottom } = this.#frame;
    const { clientWidth, clientHeight } = this.#viewport;
    const fitted = Math.min(
      (clientWidth - MARGIN) / (right - left),
      (clientHeight - MARGIN) / (bottom - top),
    );
    return this.#zoom * Math.min(fitted, LARGEST_SCALE);
  }

  #apply({ isSmooth = false } = {}) {
    const scale = this.scale;
    if (!(scale > 0)) return;
    const { left, right, top, bottom } = this.#frame;
    const { clientWidth, clientHeight } = this.#viewport;
    /** @param {number} pan @param {number} spare */
    const within = (pan, spare) => Math.sign(pan) * Math.min(Math.abs(pan), Math.max(spare, 0) / 2);
    this.#pan.x = within(this.#pan.x, right - left - clientWidth / scale);
    this.#pan.y = within(this.#pan.y, bottom - top - clientHeight / scale);
    const x = clientWidth / 2 - scale * ((left + right) / 2 + this.#pan.x);
    const y = clientHeight / 2 - scale * ((top + bottom) / 2 + this.#pan.y);
    const style = this.#world.style;
    this.#world.classList.toggle("gliding", isSmooth && style.transform !== "");
    style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
    style.setProperty("--marker", String(Math.max(1, SMALLEST_MARKER / scale)));
    this.#world.classList.toggle("numerals", scale < SMALLEST_PIPS);
    this.#viewport.classList.toggle("zoomed", this.isZoomed);
  }

  /** @param {PointerEvent} event */
  #press(event) {
    this.#pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
    if (this.#pointers.size === 1) this.#distanceDragged = 0;
  }

  /**
   * One pointer pans, and two also zoom.
   * @param {PointerEvent} event
   */
  #drag(event) {
    const from = this.#pointers.get(event.pointerId);
    if (!from) return;
    const to = { x: event.clientX, y: event.clientY };
    const other = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
    this.#pointers.set(event.pointerId, to);
    if (other) this.zoomBy(distance(to, other) / distance(from, other) || 1);
    if (!this.isZoomed) return;
    this.#distanceDragged += distance(from, to);
    this.#pan.x -= (to.x - from.x) / this.scale / this.#pointers.size;
    this.#pan.y -= (to.y - from.y) / this.scale / this.#pointers.size;
    this.#apply();
  }

  /**
   * A pinch on a touchpad arrives as the wheel with Ctrl. The plain wheel still scrolls the page.
   * @param {WheelEvent} event
   */
  #wheel(event) {
    if (!event.ctrlKey) return;
    event.preventDefault();
    this.zoomBy(Math.exp(-Math.max(Math.min(event.deltaY, 30), -30) / 100));
  }
}

/**
 * @param {Point} a
 * @param {Point} b
 */
export function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

/** @param {Element} element */
export function middleOf(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}
