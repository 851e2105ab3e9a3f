// Building elements. Text only ever becomes text nodes, so no name can become markup.

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} [attributes] A function is a listener for the event of that name.
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return completed(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return completed(made, attributes, children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function completed(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value == null) continue;
    else if (name.startsWith("aria-")) element.setAttribute(name, String(value));
    else if (value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodesOf(children));
  return element;
}

/**
 * @param {Child[]} children
 * @returns {(Node | string)[]}
 */
function nodesOf(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return nodesOf(child);
    if (child === false || child == null) return [];
    return typeof child === "number" ? String(child) : child;
  });
}

/**
 * Replace an element's children. If the keyboard's focus was on one of them, it goes to the new
 * one with the same `data-key`, or else to the main button, or else to the element.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  parent.replaceChildren(...nodesOf(children));
  if (!focused || document.activeElement === focused) return;
  const key = focused.getAttribute("data-key");
  const same = key && parent.querySelector(`[data-key="${CSS.escape(key)}"]:not(:disabled)`);
  focus(same || parent.querySelector(".primary:not(:disabled)") || parent);
}

/** @param {Element | null | undefined} element */
export function focus(element) {
  if (!(element instanceof HTMLElement || element instanceof SVGElement)) return;
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/**
 * @param {Child} label
 * @param {() => unknown} action
 * @param {Attributes} [attributes]
 */
export function button(label, action, attributes = {}) {
  const key = attributes["aria-label"] ?? (typeof label === "string" ? label : null);
  const own = { type: "button", class: "button", "data-key": key, click: () => action() };
  return h("button", { ...own, ...attributes }, label);
}

/** @param {Event} event */
export function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

const DOUBLE_TAP = { milliseconds: 350, pixels: 24 };
/** @type {MouseEvent | null} */
let lastTap = null;

/**
 * For buttons that give way to others: the second half of a double tap must not press those.
 * @template {HTMLElement} E
 * @param {E} element
 */
export function withoutDoubleTaps(element) {
  /** @param {MouseEvent} event */
  const listener = (event) => {
    if (!event.detail || !(event.target instanceof Element) || !event.target.closest("button, a"))
      return;
    const isRepeat =
      lastTap &&
      event.timeStamp - lastTap.timeStamp < DOUBLE_TAP.milliseconds &&
      Math.hypot(event.x - lastTap.x, event.y - lastTap.y) < DOUBLE_TAP.pixels;
    if (isRepeat) swallow(event);
    else lastTap = event;
  };
  element.addEventListener("click", listener, { capture: true });
  return element;
}

export const PRIMARY = { class: "button primary" };

/** @param {(string | false | null | undefined)[]} names */
export function classes(...names) {
  return names.filter(Boolean).join(" ");
}

const ICONS = {
  back: "M15 5l-7 7 7 7",
  forward: "M9 5l7 7-7 7",
  first: "M17 5l-7 7 7 7M6 5v14",
  last: "M7 5l7 7-7 7M18 5v14",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  fit: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  undo: "M9 6L4 11l5 5M4 11h10a5 5 0 0 1 0 10",
  bulb: "M9.5 20.5h5M9 17h6c0-3 3-3.5 3-7.5a6 6 0 0 0-12 0c0 4 3 4.5 3 7.5z",
  check: "M5 12.5l4.5 4.5L19 7",
  cross: "M6 6l12 12M18 6L6 18",
  settings: "M4 7h9M19 7h1M4 17h1M11 17h9M16 4v6M8 14v6",
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const frame = { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true };
  return svg("svg", frame, svg("path", { d: ICONS[name] }));
}

/**
 * @param {keyof typeof ICONS} name
 * @param {string} label
 * @param {() => unknown} action
 * @param {Attributes} [attributes]
 */
export function iconButton(name, label, action, attributes = {}) {
  const own = { class: "button square", "aria-label": label, title: label };
  return button(icon(name), action, { ...own, ...attributes });
}

/**
 * Run an action for each of some keys, until `signal` says that the screen is gone.
 * @param {Record<string, () => unknown>} actions
 * @param {AbortSignal} [signal]
 */
export function onKeys(actions, signal) {
  /** @param {KeyboardEvent} event */
  const listener = (event) => {
    const isTyping =
      event.target instanceof Element && event.target.closest("input, select, dialog");
    const isModified = event.altKey || event.ctrlKey || event.metaKey;
    if (isTyping || isModified || event.defaultPrevented || !(event.key in actions)) return;
    event.preventDefault();
    actions[event.key]();
  };
  document.addEventListener("keydown", listener, { signal });
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} value */
export function signed(value) {
  const whole = Math.round(value);
  return whole ? `${whole > 0 ? "+" : "−"}${Math.abs(whole)}` : "0";
}

/** @param {number} length */
export function range(length) {
  return Array.from({ length }, (_, index) => index);
}
