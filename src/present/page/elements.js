// The small parts that the page is made of. Text only ever enters it as text nodes.
"use strict";

/** An element, as in `make("p.note", "text")`. Children that are false or missing are left out. */
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const card = (title, note, ...content) =>
  make("section.card", make("h2", title), make("p.note", note), content);

function wide(element) {
  element.classList.add("wide");
  return element;
}

/** A cell is a text, or an element to put in it. */
function table(headings, rows) {
  const row = (tag, cells) => make("tr", cells.map((cell) => make(tag, cell)));
  return make(
    "div.scroll",
    make("table", make("thead", row("th", headings)), make("tbody", rows.map((cells) => row("td", cells)))),
  );
}

function swatch(colour) {
  const element = make("span.swatch");
  element.style.background = colour;
  return element;
}

/** The style sheet's colours, for canvases. */
const theme = Object.fromEntries(
  ["text", "faint", "rule", "wall"].map((name) => [
    name,
    getComputedStyle(document.documentElement).getPropertyValue(`--${name}`),
  ]),
);

/** Okabe and Ito's colours, which the colour-blind can tell apart, and then a walk round the hues. */
const colourOf = (index) =>
  ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"][index] ??
  `hsl(${Math.round(index * 137.5) % 360}, 55%, 50%)`;

const count = (number) => number.toLocaleString("en");
const brief = new Intl.NumberFormat("en", { notation: "compact" }).format;
const percent = (share) => `${Math.round(100 * share)}%`;

function figure(number, digits = 4) {
  if (number == null) return "–";
  const size = Math.abs(number);
  if (size !== 0 && (size < 1e-4 || size >= 1e9)) return number.toExponential(1);
  return size >= 10 ** digits ? count(Math.round(number)) : String(Number(number.toPrecision(digits)));
}

const interval = ({ low, high }) =>
  low != null && low < high ? `95% interval ${figure(low)} to ${figure(high)}` : "";

/** The states of a map or a list, which the page holds as arrays to stay small. */
const statesOf = ({ states }) =>
  states.map(([label, value, action, q, visits, logged]) => ({ label, value, action, q, visits, logged }));
