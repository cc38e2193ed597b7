// Values and policies in a plane, drawn on a canvas.

const VIRIDIS = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
/** In the order of `Direction`. */
const MOVES = [["↑", 0, -1], ["↓", 0, 1], ["←", -1, 0], ["→", 1, 0]];

/** Colours for the range of some values. */
class Shades {
  constructor(values) {
    const known = values.filter((value) => value != null);
    this.low = known.reduce((a, b) => Math.min(a, b), known[0] ?? 0);
    this.high = known.reduce((a, b) => Math.max(a, b), this.low);
  }

  share(value) {
    return Math.min(Math.max((value - this.low) / (this.high - this.low || 1), 0), 1);
  }

  colour(value) {
    const along = this.share(value) * (VIRIDIS.length - 1);
    const stop = Math.min(Math.floor(along), VIRIDIS.length - 2);
    const mixed = VIRIDIS[stop].map((from, i) => from + (VIRIDIS[stop + 1][i] - from) * (along - stop));
    return `rgb(${mixed.map(Math.round)})`;
  }

  ink(value) {
    return this.share(value) > 0.55 ? "#111" : "#fff";
  }

  legend() {
    const ramp = swatch(`linear-gradient(to right, ${VIRIDIS.map((colour) => `rgb(${colour})`)})`);
    ramp.classList.add("ramp");
    return make("div.controls.legend.note", make("span", figure(this.low)), ramp, make("span", figure(this.high)));
  }
}

/** What a state's tooltip holds. */
function stateDetails({ label, value, action, q, visits }, actions) {
  const heading = make("b", label);
  if (action == null) return [heading, make("div.note", value == null ? "never acted in" : "an end")];
  const row = (a, number) =>
    number != null && make(a === action ? "tr.best" : "tr", make("td", actions[a]), make("td", figure(number, 6)));
  const rows = q.length > 0 ? q.map((number, a) => row(a, number)) : row(action, value);
  return [heading, make("table", rows), visits > 0 && make("div.note", `${count(visits)} visits`)];
}

/** Texts and their places along an axis, at least `gap` cells apart. Amounts get round numbers. */
function axisLabels(ticks, gap) {
  if (ticks.every(Number.isInteger)) return ticks.map((tick, i) => [count(tick), i + 0.5]).filter((_, i) => i % gap === 0);
  const [first, perCell] = [ticks[0], (ticks.at(-1) - ticks[0]) / (ticks.length - 1)];
  const least = Math.abs(gap * perCell);
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(least))).find((size) => size >= least);
  const rounds = new Set(ticks.map((tick) => Math.round(tick / step)));
  return [...rounds]
    .map((round) => [figure(round * step), (round * step - first) / perCell + 0.5])
    .filter(([, at]) => at >= 0 && at <= ticks.length);
}

/** A map's places as cells, with axes and a tooltip. `paint(context, place, cell)` draws one. */
class Plane {
  static MARGIN = { left: 58, bottom: 38 };

  constructor(description, map, paint, details) {
    Object.assign(this, { map, paint, details, canvas: make("canvas"), tip: make("div.tip") });
    this.columns = map.across.ticks.length;
    this.rows = map.down.ticks.length;
    this.element = make("div.map", this.canvas, this.tip);
    this.tip.hidden = true;
    this.canvas.setAttribute("role", "img");
    this.canvas.setAttribute("aria-label", description);
    this.canvas.onpointermove = this.canvas.onpointerdown = (event) => this.point(event);
    this.canvas.onpointerleave = (event) => (this.tip.hidden = event.pointerType === "mouse");
    queueMicrotask(() => this.draw());
    addEventListener("resize", () => this.element.isConnected && this.draw());
  }

  /** A grid's cells are square, and any other map fills its card. */
  cellSize() {
    const width = Math.max(this.element.clientWidth - Plane.MARGIN.left, 1) / this.columns;
    if (!this.map.grid) return [width, Math.min(340 / this.rows, 48)];
    const side = Math.min(width, (this.rows > 24 ? 640 : 400) / this.rows, 110);
    return [side, side];
  }

  draw() {
    const { left, bottom } = Plane.MARGIN;
    const [width, height] = (this.cell = this.cellSize());
    const size = { width: left + width * this.columns, height: height * this.rows + bottom };
    for (const [side, length] of Object.entries(size)) {
      this.canvas[side] = Math.ceil(length * devicePixelRatio);
      this.canvas.style[side] = `${this.canvas[side] / devicePixelRatio}px`;
    }
    const context = this.canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(context, { textAlign: "center", textBaseline: "middle", lineCap: "round", lineJoin: "round" });
    // Edges fall on whole pixels, or seams would show between the cells.
    const snap = (at) => Math.round(at * devicePixelRatio) / devicePixelRatio;
    for (let row = 0; row < this.rows; ++row) {
      for (let column = 0; column < this.columns; ++column) {
        const [x, y] = [snap(left + column * width), snap(row * height)];
        const cell = { x, y, width: snap(left + (column + 1) * width) - x, height: snap((row + 1) * height) - y };
        this.paint(context, row * this.columns + column, cell);
      }
    }
    this.drawAxes(context);
  }

  drawAxes(context) {
    const { left } = Plane.MARGIN;
    const { across, down } = this.map;
    const [width, height] = this.cell;
    const foot = height * this.rows;
    Object.assign(context, { fillStyle: theme.faint, font: "11px system-ui, sans-serif" });
    const room = across.ticks.every((tick) => Number.isInteger(tick) && tick < 100) ? 22 : 48;
    for (const [text, at] of axisLabels(across.ticks, Math.ceil(room / width))) {
      if ((this.columns - at) * width > 3 * text.length) context.fillText(text, left + at * width, foot + 11);
    }
    context.fillText(across.name, left + (width * this.columns) / 2, foot + 29, width * this.columns);
    context.textAlign = "right";
    for (const [text, at] of axisLabels(down.ticks, Math.ceil(20 / height)))
      context.fillText(text, left - 5, Math.max(at * height, 6));
    context.textAlign = "center";
    context.rotate(-Math.PI / 2);
    context.fillText(down.name, -foot / 2, 7, foot);
  }

  point({ offsetX, offsetY }) {
    const column = Math.floor((offsetX - Plane.MARGIN.left) / this.cell[0]);
    const row = Math.floor(offsetY / this.cell[1]);
    const isInside = column >= 0 && column < this.columns && row >= 0 && row < this.rows;
    const details = isInside && this.details(row * this.columns + column);
    this.tip.hidden = !details;
    if (!details) return;
    this.tip.replaceChildren(make("div", details));
    const furthest = this.element.clientWidth - this.tip.offsetWidth;
    this.tip.style.left = `${Math.min(this.canvas.offsetLeft + offsetX + 14, furthest)}px`;
    this.tip.style.top = `${offsetY + 14}px`;
  }
}

function fill(context, { x, y, width, height }, colour) {
  context.fillStyle = colour;
  const gap = Math.min(width, height) >= 24 ? 1 : 0;
  context.fillRect(x, y, width - gap, height - gap);
}

function drawArrow(context, x, y, reach, [, dx, dy]) {
  const barb = 0.65 * reach;
  const [tipX, tipY] = [x + dx * reach, y + dy * reach];
  context.lineWidth = Math.max(1, reach / 6);
  context.beginPath();
  context.moveTo(x - dx * reach, y - dy * reach);
  context.lineTo(tipX, tipY);
  context.moveTo(tipX - (dx + dy) * barb, tipY - (dy + dx) * barb);
  context.lineTo(tipX, tipY);
  context.lineTo(tipX - (dx - dy) * barb, tipY - (dy - dx) * barb);
  context.stroke();
}

/** A cell of a grid shows its colour, and as room allows its arrow, its letter and its value. */
function paintGridCell(context, cell, { symbol, value, move }, shades) {
  if (symbol === "#") return fill(context, cell, theme.wall);
  fill(context, cell, value == null ? theme.rule : shades.colour(value));
  const side = cell.width;
  if (side < 9) return symbol !== "." && fill(context, cell, "#f33");
  const [x, y] = [cell.x + side / 2, cell.y + side / 2];
  const write = (text, atX, atY, size) => {
    context.font = `${size}px system-ui, sans-serif`;
    context.fillText(text, atX, atY, side - 4);
  };
  context.fillStyle = context.strokeStyle = value == null ? theme.text : shades.ink(value);
  const showsValue = side >= 40 && value != null;
  if (symbol !== "." && !showsValue) return write(symbol, x, y, Math.min(0.7 * side, 28));
  if (symbol !== ".") write(symbol, cell.x + 9, cell.y + 10, 11);
  if (move) drawArrow(context, x, showsValue ? y - 0.12 * side : y, side * (showsValue ? 0.15 : 0.28), move);
  if (showsValue) write(figure(value, 3), x, move ? y + 0.27 * side : y, Math.min(side / 4.4, 16));
}

/** A slider over some labelled moments, which starts at the last and can play them in turn. */
function player(labels, show) {
  const last = labels.length - 1;
  const slider = Object.assign(make("input"), { type: "range", max: last, value: last, ariaLabel: "Moment of the run" });
  const [button, output] = [make("button", "Play"), make("output.note", labels[last])];
  let timer = null;
  const stop = () => {
    clearInterval(timer);
    timer = null;
    button.textContent = "Play";
  };
  const go = (moment) => {
    slider.value = moment;
    output.value = labels[moment];
    show(moment);
    if (moment === last) stop();
  };
  slider.oninput = () => {
    stop();
    go(slider.valueAsNumber);
  };
  button.onclick = () => {
    if (timer) return stop();
    button.textContent = "Pause";
    timer = setInterval(() => go(slider.valueAsNumber + 1), Math.min(Math.max(5000 / last, 60), 500));
    go(slider.valueAsNumber % last);
  };
  return make("div.controls", button, slider, output);
}

function gridCard(map) {
  const { symbols, moves, block, frames } = map.grid;
  const states = statesOf(map);
  const actions = map.actions.map((name, a) => `${MOVES[moves[a]][0]} ${name}`);
  const saved = states.map(({ value, action }) => (action == null ? null : value));
  const shades = new Shades([...saved, ...(frames[0]?.values ?? [])]);
  let frame = null;
  const paint = (context, place, cell) => {
    const move = !frame && MOVES[moves[states[place].action]];
    paintGridCell(context, cell, { symbol: symbols[place], value: (frame?.values ?? saved)[place], move }, shades);
  };
  const details = (place) => {
    if (symbols[place] === "#") return null;
    if (frame?.values[place] == null) return stateDetails(states[place], actions);
    return [make("b", states[place].label), make("div", `value ${figure(frame.values[place])}`)];
  };
  const plane = new Plane("Values and policy", map, paint, details);
  const moments = [...frames.map(({ steps }) => `after ${count(steps)} steps`), "the saved policy"];
  const show = (moment) => {
    frame = frames[moment];
    plane.draw();
  };
  const sampled = block > 1 ? ` One cell of every ${block}×${block} is drawn.` : "";
  const element = card(
    "Values and policy",
    `Point at a cell for its Q values.${sampled}`,
    plane.element,
    shades.legend(),
    frames.length > 0 && player(moments, show),
  );
  return plane.columns > 12 ? wide(element) : element;
}

/** The map without the rows and columns in which the policy never acts. */
function cropped(map) {
  const width = map.across.ticks.length;
  const acting = statesOf(map).flatMap(({ action }, place) => (action == null ? [] : [place]));
  const rows = new Set(acting.map((place) => Math.floor(place / width)));
  const columns = new Set(acting.map((place) => place % width));
  if (acting.length === 0) return map;
  const only = (axis, kept) => ({ name: axis.name, ticks: axis.ticks.filter((_, i) => kept.has(i)) });
  const states = map.states.filter((_, place) => rows.has(Math.floor(place / width)) && columns.has(place % width));
  return { ...map, states, down: only(map.down, rows), across: only(map.across, columns) };
}

function planeCards(whole) {
  const map = cropped(whole);
  const states = statesOf(map);
  const shades = new Shades(states.map(({ value }) => value));
  const planeCard = (title, note, colour, legend) => {
    const paint = (context, place, cell) =>
      fill(context, cell, states[place].action == null ? theme.rule : colour(states[place]));
    const details = (place) => stateDetails(states[place], map.actions);
    return card(title, note, new Plane(title, map, paint, details).element, legend);
  };
  const key = map.actions.slice(0, 32).map((name, a) => make("span", swatch(colourOf(a)), `action ${name}`));
  return [
    planeCard("Value", "Point at a state for its Q values.", ({ value }) => shades.colour(value), shades.legend()),
    planeCard("Policy", "The best action in each state.", ({ action }) => colourOf(action), make("div.controls.legend.note", key)),
  ];
}

const mapCards = (map) => (map.grid ? gridCard(map) : planeCards(map));
