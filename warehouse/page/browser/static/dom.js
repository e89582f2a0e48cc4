// Builds elements. Text only ever becomes text nodes, so no label is taken for markup.

const ROWS_AT_ONCE = 200;

export function byId(id) {
  return document.getElementById(id);
}

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== null && child !== undefined));
  return made;
}

/** Return a message as a paragraph, with what it has between backticks as code. */
export function sentence(text, className = "") {
  const parts = text.split("`").map((part, place) => (place % 2 ? element("code", {}, part) : part));
  return element("p", { className }, ...parts);
}

export function notice(text, ...controls) {
  return element("div", { className: "notice" }, sentence(text, "grow"), ...controls);
}

/** Show an empty, `loading` or `fault` state in an element, or with no text remove it. */
export function setState(id, text, kind = "") {
  byId(id).replaceChildren(...(text ? [sentence(text, kind)] : []));
}

/** Return the menus inside an element, by their names. */
export function selectsIn(id) {
  return Object.fromEntries([...byId(id).querySelectorAll("select")].map((select) => [select.name, select]));
}

export function swatch(colour) {
  const made = element("i", { className: "swatch" });
  made.style.background = colour;
  return made;
}

export function setOptions(select, names, chosen) {
  select.replaceChildren(...names.map((name) => element("option", { value: name }, name)));
  select.value = chosen;
}

export function whole(number) {
  return number.toLocaleString("en");
}

export function counted(number, noun) {
  return `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
}

export function fixed(number, decimals) {
  return number === null || number === undefined ? "" : number.toFixed(decimals);
}

/** Return a scrolling table. A column is a heading, a function of a row, and a class. More rows come on request. */
export function rowsTable(columns, rows, onChoose) {
  const body = element("tbody");
  const more = element("button", { onclick: addRows });

  function makeRow(row) {
    const cells = columns.map(([, text, className = ""]) => element("td", { className }, text(row)));
    return element("tr", onChoose ? linkProperties(() => onChoose(row)) : {}, ...cells);
  }

  function addRows() {
    body.append(...rows.slice(body.children.length, body.children.length + ROWS_AT_ONCE).map(makeRow));
    const left = rows.length - body.children.length;
    more.textContent = `Show more (${whole(left)} left)`;
    more.hidden = left === 0;
  }

  addRows();
  const headings = columns.map(([heading, , className = ""]) => element("th", { className }, heading));
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body);
  return element("div", { className: "rows" }, table, more);
}

function linkProperties(follow) {
  return { className: "link", tabIndex: 0, onclick: follow, onkeydown: (event) => event.key === "Enter" && follow() };
}
