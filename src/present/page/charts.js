// Learning curves and bars, drawn by Chart.js.

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.color = theme.faint;
Chart.defaults.borderColor = theme.rule;
Chart.defaults.font.family = "system-ui, sans-serif";

/** A box that holds a chart. Chart.js sizes it once it is on the page. */
function chart(description, config) {
  const canvas = make("canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", description);
  const box = make("div.chart", canvas);
  queueMicrotask(() => new Chart(canvas, config));
  return box;
}

function removeCharts(within) {
  for (const canvas of within.querySelectorAll("canvas")) Chart.getChart(canvas)?.destroy();
}

const line = (label, points, colour, style) => ({
  label,
  data: (points ?? []).map(([x, y]) => ({ x, y })),
  borderColor: colour,
  backgroundColor: colour,
  borderWidth: 1.5,
  clip: 5,
  pointRadius: points?.length === 1 ? 4 : 0,
  ...style,
});

/** A table learns much in its first steps and little in its last, so those runs get a log scale. */
function stepsAxis(lines, logarithmic) {
  const ends = lines.flatMap(({ data }) => [data[0].x, data.at(-1).x]);
  const isLabelled = (steps) => !logarithmic || /^[13]0*$/.test(steps);
  return {
    type: logarithmic ? "logarithmic" : "linear",
    min: logarithmic ? Math.min(...ends) : 0,
    max: Math.max(...ends),
    title: { display: true, text: "steps" },
    afterBuildTicks: (axis) => (axis.ticks = axis.ticks.filter(({ value }) => isLabelled(value))),
    ticks: { callback: (steps) => brief(steps), maxRotation: 0, autoSkipPadding: 14, includeBounds: false },
  };
}

/** A floor for the axis, if a few early disasters would flatten all the rest. */
function floorOf(lines) {
  const values = Float64Array.from(lines.flatMap(({ data }) => data.map(({ y }) => y))).sort();
  const usual = values[Math.floor(values.length / 20)];
  const floor = usual - (values.at(-1) - usual);
  return values[0] < floor && floor < usual ? Number(floor.toPrecision(2)) : undefined;
}

/** A card of lines over the steps, with dashed `marks` across it. Nothing if all are empty. */
function curves(title, note, allLines, { marks = {}, logarithmic, least }) {
  const lines = allLines.filter(({ data }) => data.length > 0);
  if (lines.length === 0) return null;
  const x = stepsAxis(lines, logarithmic);
  const floor = least ?? floorOf(lines);
  for (const [name, level] of Object.entries(marks).filter(([, level]) => level != null)) {
    const points = [[x.min, level], [x.max, level]];
    lines.push(line(`${name} ${figure(level)}`, points, theme.text, { borderDash: [5, 4], borderWidth: 1 }));
  }
  const labels = lines.map(({ label }) => label);
  const legend = {
    display: labels.length > 1 && new Set(labels).size <= 12,
    labels: { boxHeight: 1, boxWidth: 22, filter: ({ text, datasetIndex }) => labels.indexOf(text) === datasetIndex },
    onClick: null,
  };
  const tooltip = { callbacks: { title: ([{ parsed }]) => `${count(parsed.x)} steps` } };
  const options = {
    layout: { padding: { top: 4, right: 6 } },
    interaction: { mode: "nearest", intersect: false },
    scales: { x, y: { min: floor, ticks: { callback: (value) => figure(value) } } },
    plugins: { legend, tooltip },
  };
  return card(title, note, chart(title, { type: "line", data: { datasets: lines }, options }));
}

function bars(description, labels, heights, colours) {
  return chart(description, {
    type: "bar",
    data: { labels, datasets: [{ data: heights, backgroundColor: colours }] },
    options: { scales: { y: { ticks: { precision: 0 } } }, plugins: { legend: { display: false } } },
  });
}
