// A line graph that stretches to its box.

import { h, svg } from "./dom.js";

/**
 * @typedef {object} Plot
 * @property {string} label What it shows, for a screen reader.
 * @property {[x: number, y: number][]} points With x from 0 to 1.
 * @property {number} bottom
 * @property {number} top
 * @property {(value: number) => string} format For the two ends of the scale.
 * @property {number[]} [dividers]
 * @property {[x: number, y: number][]} [dots]
 * @property {[x: number, from: number, to: number][]} [drops] Falls to point out.
 */

const INSET = 6; // per cent of the height, above and below

/** @param {Plot} plot */
export function graph({
  label,
  points,
  bottom,
  top,
  format,
  dividers = [],
  dots = [],
  drops = [],
}) {
  const down = (/** @type {number} */ y) =>
    INSET + ((100 - 2 * INSET) * (top - y)) / (top - bottom);
  const place = (/** @type {[number, number]} */ [x, y]) => `${100 * x} ${down(y)}`;
  const path = (/** @type {string} */ kind, /** @type {string[]} */ parts) =>
    svg("path", { class: kind, d: parts.join("") });
  const line = points.map((point, index) => `${index ? "L" : "M"}${place(point)}`);
  const under = points.length ? [`V${down(0)}H${100 * points[0][0]}Z`] : [];
  const cursor = svg("path", { class: "cursor" });
  const drawing = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": label },
    path(
      "dividers",
      dividers.map((x) => `M${100 * x} 0V100`),
    ),
    path("area", [...line, ...under]),
    path("zero", [`M0 ${down(0)}H100`]),
    path("line", line),
    path(
      "dots",
      dots.map((point) => `M${place(point)}h0`),
    ),
    path(
      "drops",
      drops.map(([x, from, to]) => `M${place([x, from])}V${down(to)}`),
    ),
    path(
      "drop-dots",
      drops.map(([x, , to]) => `M${place([x, to])}h0`),
    ),
    cursor,
  );
  const scale = h(
    "div",
    { class: "scale" },
    h("span", {}, format(top)),
    h("span", {}, format(bottom)),
  );
  return {
    element: h("div", { class: "graph" }, scale, drawing),
    drawing,
    /** @param {number} x */
    pointAt: (x) => cursor.setAttribute("d", `M${100 * x} 0V100`),
  };
}
