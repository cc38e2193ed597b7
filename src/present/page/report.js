// The page: a comparison if there are several runs, and one run in full.

const STOPPED = {
  steps: "took the steps asked for",
  episodes: "played the episodes asked for",
  converged: "converged",
  threshold: "cleared the threshold",
  budget: "used up its budget",
  callback: "was told to stop",
  interrupted: "was interrupted",
};

const fileName = (path) => path.replace(/^.*\//, "");
const isTable = ({ settings }) => "alpha" in settings;
const scoreOf = ({ result }) => result.eval ?? result.estimate ?? { mean: result.value };

function titleOf({ world, settings, result }) {
  if ("error_bound" in result) return `${fileName(world)}, solved exactly`;
  return `${settings.algo ?? "A policy"} on ${fileName(world) || "a world of your own"}`;
}

function facts({ result }) {
  const fact = (name, value, note) =>
    value != null && make("div.fact", make("span.note", name), make("b", value), make("span.note", note));
  const known = (number, format = figure) => (number == null ? null : format(number));
  const { eval: score, estimate, logged, coverage } = result;
  return make(
    "div.facts",
    score && fact("Mean return", figure(score.mean), interval(score) || `over ${count(score.episodes)} episodes`),
    fact("Value of the start", known(result.value), "error_bound" in result ? "exact" : "as learned"),
    fact("In truth", known(result.policy_value), `the best is ${figure(result.optimal_value)}`),
    fact("Steps", known(result.steps, count), `${STOPPED[result.stopped]}, in ${figure(result.train_seconds, 2)} s`),
    estimate && fact("The policy's value", figure(estimate.mean), interval(estimate) || "no interval"),
    logged && fact("The logged episodes' value", figure(logged.mean), interval(logged)),
    coverage && fact("Agreement", percent(coverage.agreement), "of logged actions are the policy's"),
    result.rows && fact("Rows", count(result.rows), `in ${count(result.episodes)} episodes`),
  );
}

/** The scheduled evaluations, or else the last one alone. */
function greedyPoints({ curves, result }) {
  return curves.eval_mean?.length > 0 || !result.eval ? curves.eval_mean : [[result.steps, result.eval.mean]];
}

/** The optimum is discounted, so it belongs among the returns only where they are the same. */
const returnMarks = ({ result, settings }) => ({
  threshold: result.threshold,
  optimum: Number(settings.gamma) === 1 ? result.optimal_value : null,
});

function curveCards(run) {
  const { train_mean, predicted, earned, td_error, epsilon } = run.curves;
  const logarithmic = isTable(run);
  return [
    curves(
      "Return",
      "The mean reward of an episode, not discounted.",
      [
        line("greedy", greedyPoints(run), colourOf(1), { pointRadius: 3 }),
        line("while exploring", train_mean, colourOf(0)),
      ],
      { marks: returnMarks(run), logarithmic },
    ),
    curves(
      "Predicted and earned",
      "The start's value as an episode began, and its discounted return while exploring.",
      [line("predicted", predicted, colourOf(2), { borderWidth: 2 }), line("earned", earned, colourOf(3))],
      { marks: { optimum: run.result.optimal_value }, logarithmic },
    ),
    curves("TD error", "The mean size of recent errors.", [line("TD error", td_error, colourOf(5))], { logarithmic, least: 0 }),
    !["boltzmann", "ucb"].includes(run.settings.explore) &&
      curves("ε", "The chance of a random action.", [line("ε", epsilon, colourOf(0))], { logarithmic, least: 0 }),
  ];
}

function listCard(list) {
  const states = statesOf(list);
  const hasVisits = states.some(({ visits }) => visits > 0);
  const isLogged = states.some(({ logged }) => logged.length > 0);
  const columns = states.some(({ q }) => q.length > 0) ? list.actions : [];
  const cell = ({ q, action, logged }, a) => [
    make(a === action ? "span.best" : "span", figure(q[a], 6)),
    isLogged && make(logged[a] < 5 ? "span.note.thin" : "span.note", ` (${count(logged[a] ?? 0)})`),
  ];
  const rows = states.map((state) => [
    state.label,
    ...columns.map((_, a) => cell(state, a)),
    list.actions[state.action] ?? "–",
    figure(state.value, 6),
    ...(hasVisits ? [count(state.visits)] : []),
  ]);
  const chosen = hasVisits ? `The ${states.length} most visited` : `The first ${states.length}`;
  const note = [
    list.count > states.length && `${chosen} of ${count(list.count)} states. `,
    isLogged && "In brackets, how often the log took the action.",
  ];
  const headings = ["state", ...columns, "best", "value", ...(hasVisits ? ["visits"] : [])];
  return wide(card("Q values", note, table(headings, rows)));
}

function coverageCard({ least, pairs, parts }) {
  if (parts) {
    const rows = parts.map(({ name, categories, range }) =>
      categories > 0 ? [name, "", "", "", count(categories)] : [name, ...range.map((end) => figure(end)), ""],
    );
    const note = "What the log held of each part of the state. Beyond that, the policy only guesses.";
    return card("Coverage", note, table(["part", "least", "mean", "most", "categories"], rows));
  }
  const label = (from, i) => (from === 0 ? "never" : least[i + 1] ? `${from}–${least[i + 1] - 1}` : `${from}+`);
  const colours = least.map((from) => colourOf(from < 5 ? 1 : 0));
  const note = "Pairs of state and action, by how often they were logged. Fewer than 5 times is thin.";
  return card("Coverage", note, bars("Coverage", least.map(label), pairs, colours));
}

function pairs(entries) {
  return make("dl.settings", entries.map(([name, value]) => make("div", make("dt", name), make("dd", value))));
}

function logCard({ columns, unused, notes }) {
  const roles = Object.entries({ ...columns, "not used": unused }).filter(([, names]) => names.length > 0);
  const remarks = notes.map((note) => make("p.note", note));
  return card("The log", "How its columns were read.", pairs(roles.map(([role, names]) => [role, names.join(", ")])), remarks);
}

function runView(run) {
  const { result, settings, states } = run;
  return [
    make("header", make("h1", titleOf(run)), make("div.note", [settings.out, run.spaces].filter(Boolean).join(" · "))),
    facts(run),
    (result.warnings ?? []).map(({ code, message }) => make("div.warning", make("b", code), message)),
    !states && make("p.note", "To keep the page small, this run's states are left out. Report on it alone to see them."),
    make(
      "div.cards",
      states?.map && mapCards(states.map),
      states?.coverage && coverageCard(states.coverage),
      result.columns && logCard(result),
      curveCards(run),
      states?.list && listCard(states.list),
      card("Settings", "", pairs([["world", run.world], ...Object.entries(settings).filter(([name]) => name !== "out")])),
    ),
  ];
}

/** For each run, the settings that tell it from the others. Runs that differ only in seed are alike. */
function groupNames(runs) {
  const all = runs.map(({ world, settings }) => ({ world: fileName(world), ...settings, seed: 0, out: "" }));
  const differs = (name) => new Set(all.map((one) => one[name]).filter((value) => value != null)).size > 1;
  const names = [...new Set(all.flatMap(Object.keys))].filter(differs);
  return all.map((one) => names.flatMap((name) => (name in one ? [`${name} ${one[name]}`] : [])).join(", ") || "each seed");
}

function comparison(runs, choose) {
  const names = groupNames(runs);
  const groups = [...new Set(names)];
  const colours = names.map((name) => colourOf(groups.indexOf(name)));
  const rows = runs.map((run, i) => {
    const button = make("button", run.settings.out ?? `run ${i + 1}`);
    button.onclick = () => choose(i).scrollIntoView({ behavior: "smooth" });
    const { steps, warnings = [] } = run.result;
    return [
      [swatch(colours[i]), button],
      ...(groups.length > 1 ? [names[i]] : []),
      run.settings.seed ?? "",
      steps == null ? "" : count(steps),
      figure(scoreOf(run).mean),
      make("span.thin", warnings.map(({ code }) => code).join(", ")),
    ];
  });
  const headings = ["run", ...(groups.length > 1 ? ["settings"] : []), "seed", "steps", "score", "warnings"];
  const shared = (marksOf) => (new Set(runs.map((run) => JSON.stringify(marksOf(run)))).size === 1 ? marksOf(runs[0]) : {});
  const overlay = (title, note, pointsOf, marksOf) => {
    const lines = runs.map((run, i) => line(names[i], pointsOf(run), colours[i]));
    return curves(title, note, lines, { marks: shared(marksOf), logarithmic: runs.every(isTable) });
  };
  const isEvaluated = runs.some(({ curves }) => curves.eval_mean?.length > 0);
  return make(
    "div.stack",
    make("h1", `${runs.length} runs`),
    make(
      "div.cards",
      overlay("Return while exploring", "One line for each run.", ({ curves }) => curves.train_mean, returnMarks),
      isEvaluated
        ? overlay("Greedy return", "At each evaluation.", greedyPoints, returnMarks)
        : overlay("Value of the start", "As predicted.", ({ curves }) => curves.predicted, ({ result }) => ({ optimum: result.optimal_value })),
      wide(card("Runs", "Choose one to see it below.", table(headings, rows))),
    ),
  );
}

function showRuns(runs) {
  const details = make("main.stack");
  const overview = runs.length > 1 ? comparison(runs, choose) : "";
  function choose(index) {
    removeCharts(details);
    details.replaceChildren(...make("div", runView(runs[index])).childNodes);
    if (overview) overview.querySelectorAll("tbody tr").forEach((row, i) => row.classList.toggle("chosen", i === index));
    return details;
  }
  document.title = overview ? `${runs.length} runs` : titleOf(runs[0]);
  document.body.append(overview, choose(0));
}

showRuns(JSON.parse(document.getElementById("runs").textContent));
