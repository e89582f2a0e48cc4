// The chart of the listed tokens: a vowel chart, or any column against any other.

import { change } from "./address.js";
import { ask, turns } from "./api.js";
import { byId, counted, element, selectsIn, setOptions, setState, swatch, whole } from "./dom.js";
import { PALETTE, Scatter } from "./scatter.js";

const VOWEL_AXES = { vowels: ["f2", "f1"], lobanov: ["f2_lobanov", "f1_lobanov"] };
const GROUPINGS = ["phone", "ipa", "speaker", "broad_class", "is_stressed", "word_position", "prev_phone", "next_phone"];
const MOST_NAMES = 60;
const MOST_NAMED_DOTS = 150; // with more, each group is named once, at its median

const startTurn = turns();
const options = selectsIn("chart-options");
export let scatter;

export function startChart(handlers) {
  scatter = new Scatter(byId("chart"), handlers);
  for (const select of Object.values(options)) {
    select.onchange = () => {
      change({ chart: options.chart.value, [select.name]: select.value });
      select.blur();
    };
  }
}

export function clearChart(text, kind) {
  startTurn();
  scatter.show(null);
  setState("chart-state", text, kind);
  byId("chart-caption").replaceChildren();
}

export async function drawChart(list, address) {
  const isLatest = startTurn();
  try {
    const settings = await settingsOf(list, address);
    if (!isLatest()) return;
    showOptions(list, settings);
    if (!list.count) return clearChart();
    if (settings.isVowelChart && !list.columns.includes("f1")) {
      return clearChart("Formants were not built. Add `formants` to `coartic build --features`, or choose Scatter.");
    }
    const { plot, caption } = await plotOf(list, settings);
    if (!isLatest()) return;
    scatter.selected = list.selected;
    scatter.show(plot.rows.length ? plot : null);
    setState("chart-state", plot.rows.length ? "" : "None of these tokens has both values. Choose other columns under Scatter.");
    byId("chart-caption").replaceChildren(...caption);
    byId("chart").dataset.drawn = plot.rows.length;
  } catch (error) {
    if (isLatest()) clearChart(error.message, "fault");
  }
}

/** Unless the address says otherwise, vowels get a vowel chart, stops their VOT, and the rest their duration. */
async function settingsOf(list, address) {
  const vowelFlags = await list.column("is_vowel");
  const isVowel = flagged(vowelFlags);
  const hasVowels = list.columns.includes("f1") && vowelFlags.labels.includes("true");
  const chart = address.chart || (hasVowels ? "vowels" : "scatter");
  const isVowelChart = Object.hasOwn(VOWEL_AXES, chart);
  const usualY = address.kind === "stops" ? "vot" : "duration";
  const [x, y] = isVowelChart ? VOWEL_AXES[chart] : [address.x || "phone", address.y || usualY];
  return { chart, isVowelChart, isVowel, x, y, colour: address.colour || "phone" };
}

function flagged({ values, labels }) {
  const truth = labels.indexOf("true");
  return (row) => values[row] === truth;
}

function showOptions(list, settings) {
  options.chart.value = settings.chart;
  setOptions(options.x, list.columns, settings.x);
  setOptions(options.y, list.columns, settings.y);
  setOptions(options.colour, GROUPINGS, settings.colour);
  for (const label of byId("chart-options").querySelectorAll(".axis")) label.hidden = settings.isVowelChart;
}

async function plotOf(list, settings) {
  const { isVowelChart, isVowel } = settings;
  const names = [settings.x, settings.y, settings.colour, "is_excluded"];
  const [x, y, groups, exclusions] = await Promise.all(names.map((name) => list.column(name)));
  if (!groups.labels) throw new Error(`The column ${settings.colour} holds numbers; choose another for the colour.`);
  const isExcluded = flagged(exclusions);
  const left = { "not vowels": 0, excluded: 0, "without a value": 0 };
  const rows = list.sorted.filter((row) => {
    if (isVowelChart && !isVowel(row)) left["not vowels"]++;
    else if (isExcluded(row)) left.excluded++;
    else if (Number.isNaN(x.values[row] + y.values[row])) left["without a value"]++;
    else return true;
    return false;
  });
  const drawnGroups = groupsAmong(groups, rows);
  const plot = {
    x: { ...x, title: titleOf(settings.x), isReversed: isVowelChart },
    y: { ...y, title: titleOf(settings.y), isReversed: isVowelChart, isUpright: true },
    rows,
    colours: coloursOf(groups, drawnGroups),
  };
  if (!x.labels && !y.labels) {
    plot.namesDots = rows.length <= MOST_NAMED_DOTS;
    if (plot.namesDots) plot.names = Array.from(rows, (row) => [x.values[row], y.values[row], groups.labels[groups.values[row]] ?? ""]);
    else if (drawnGroups.length <= MOST_NAMES) plot.names = await centresOf(list, settings);
  }
  return { plot, caption: captionOf(plot, left, groups.labels, drawnGroups) };
}

function groupsAmong({ values, labels }, rows) {
  const isDrawn = new Uint8Array(labels.length);
  for (const row of rows) {
    if (!Number.isNaN(values[row])) isDrawn[values[row]] = 1;
  }
  return [...labels.keys()].filter((group) => isDrawn[group]);
}

/** A token that belongs to no group is grey. */
function coloursOf({ values }, drawnGroups) {
  const colourOfGroup = [];
  drawnGroups.forEach((group, place) => (colourOfGroup[group] = place % PALETTE.length));
  return new Uint8Array(values.length).map((_, row) => colourOfGroup[values[row]] ?? PALETTE.indexOf("#555555"));
}

async function centresOf(list, { x, y, colour, isVowelChart }) {
  return (await ask("centres", { list: list.key, x, y, group: colour, only_vowels: isVowelChart })).centres.map(
    ([name, xValue, yValue]) => [xValue, yValue, name],
  );
}

function titleOf(name) {
  if (/^f\d(_raw)?$/.test(name)) return `${name.replace("f", "F")} (Hz)`;
  return /^(vot|duration|.*_time)(_raw)?$/.test(name) ? `${name} (s)` : name;
}

function captionOf(plot, left, labels, drawnGroups) {
  const reasons = Object.entries(left).filter(([, count]) => count);
  const omitted = reasons.map(([reason, count]) => `${whole(count)} ${reason}`).join(", ");
  const parts = [`${counted(plot.rows.length, "dot")}${omitted ? `; not drawn: ${omitted}` : ""}. `];
  if (drawnGroups.length > PALETTE.length) return parts; // the colours repeat, so only the names tell the groups
  drawnGroups.forEach((group, place) => {
    parts.push(swatch(PALETTE[place]), element("span", { className: "ipa" }, labels[group]));
  });
  return parts;
}
