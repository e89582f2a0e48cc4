// The context-size figures, from which a diphone leads to its tokens.

import { change, goTo } from "./address.js";
import { ask, turns } from "./api.js";
import { byId, counted, fixed, notice, rowsTable, selectsIn, setOptions, setState, swatch, whole } from "./dom.js";
import { PALETTE, Scatter } from "./scatter.js";

const LEVELS = ["triphone", "tree", "biphone", "monophone"];

const startTurn = turns();
const options = selectsIn("study-options");
let scatter;
let diphones = [];

export function startStudy() {
  scatter = new Scatter(byId("study-chart"), {
    onClick: (row) => row !== null && openDiphone(diphones[row]),
    onHover: (row) => scatter.mark(row, row === null ? null : nameOf(diphones[row])),
  });
  for (const select of Object.values(options)) select.onchange = () => change({ [select.name]: select.value });
}

export async function showStudy(address) {
  const isLatest = startTurn();
  const across = LEVELS.includes(address.across) ? address.across : "biphone";
  const up = LEVELS.includes(address.up) ? address.up : "triphone";
  setOptions(options.across, LEVELS, across);
  setOptions(options.up, LEVELS, up);
  setState("study-state", "Scoring every diphone", "loading");
  try {
    const study = await ask("diphones", { feature_set: address.set });
    if (!isLatest()) return;
    setOptions(options.set, study.feature_sets, study.feature_set);
    byId("study-notices").replaceChildren(...study.notices.map((text) => notice(text)));
    diphones = study.diphones;
    draw(across, up);
  } catch (error) {
    if (isLatest()) setState("study-state", error.message, "fault");
  }
}

function nameOf(diphone) {
  return `${diphone.first_phone} ${diphone.second_phone}`;
}

function openDiphone({ sql }) {
  goTo({ screen: "tokens", sql });
}

function draw(across, up) {
  const rows = [...diphones.keys()].filter((row) => diphones[row][across] !== null && diphones[row][up] !== null);
  const axis = (level) => ({ values: diphones.map((diphone) => diphone[level]), title: `${level} MSE` });
  const gap = (diphone) => Math.abs(diphone[across] - diphone[up]);
  const ranked = diphones.toSorted((one, other) => gap(other) - gap(one));
  const colours = diphones.map((diphone) => (diphone.is_biphone_win ? 1 : 0));
  scatter.current = null;
  scatter.show(rows.length ? { x: axis(across), y: axis(up), rows, colours, hasDiagonal: true } : null);
  const why = diphones.length ? "This warehouse lacks one of these levels. Choose another." : "No diphone has the 10 transitions that these figures need. Build a larger corpus.";
  setState("study-state", rows.length ? "" : why);
  const columns = [
    ["Diphone", nameOf, "ipa short"],
    ["Tokens", (diphone) => whole(diphone.n_transitions), "number"],
    ...LEVELS.map((level) => [level, (diphone) => fixed(diphone[level], 3), "number"]),
    ["", (diphone) => (diphone.is_biphone_win ? "biphone wins" : ""), "muted short"],
  ];
  byId("diphones").replaceChildren(rowsTable(columns, ranked, openDiphone));
  const caption = `${counted(rows.length, "diphone")} with 10 transitions or more. The table starts with those farthest from the diagonal.`;
  byId("study-caption").replaceChildren(caption, swatch(PALETTE[1]), "biphone wins: better than the tree, and nearer the triphone than is usual");
}
