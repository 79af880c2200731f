// Shows what the address asks for. A pick only changes the address, so links, reloads and Back all work alike.
const bytes = Uint8Array.from(atob(document.getElementById("content").textContent), (letter) => letter.charCodeAt(0));
const unpacked = new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
const { choices, variants, lines, tables } = await unpacked.json();
const pickers = [...document.querySelectorAll("form select")];
const usual = Object.fromEntries(pickers.map((select) => [select.name, select.querySelector("[selected]").value]));
const sections = [...document.querySelectorAll("section")];
const shownBlocks = new Map();

const agree = (keys, choice) => Object.entries(keys ?? {}).every(([key, value]) => choice[key] === value);
const asked = () => new URLSearchParams(location.hash.slice(1));
const lineKey = (figure) => `show-${figure.name.split("-")[0]}`;

function chosen() {
  const picks = {};
  let isStale = false;
  for (const select of pickers) {
    select.value = asked().get(select.name) ?? usual[select.name];
    if (select.selectedIndex < 0) [select.value, isStale] = [usual[select.name], true];
    picks[select.name] = select.value;
  }
  document.getElementById("stale").hidden = !isStale;
  return { ...picks, ...choices.find((choice) => agree(choice.picks, picks)) };
}

function rowsOf({ data, scope, among }, choice) {
  const wanted = Object.entries({ ...Object.fromEntries(scope.map((key) => [key, choice[key]])), ...among });
  const columns = Object.entries(tables[data]);
  return [...columns[0][1].keys()]
    .filter((row) => wanted.every(([key, value]) => tables[data][key][row] === value))
    .map((row) => Object.fromEntries(columns.map(([name, values]) => [name, values[row]])));
}

function fill(section, number, choice) {
  const blocks = section.querySelector(".blocks");
  const html = variants[number].flatMap(([when, own]) => (agree(when, choice) ? own.map((line) => lines[line]) : [])).join("\n");
  if (shownBlocks.get(section) !== html) blocks.innerHTML = html;
  shownBlocks.set(section, html);
  const figures = [...blocks.querySelectorAll(".drawn")].map((block) => {
    const figure = JSON.parse(block.dataset.figure);
    const rows = rowsOf(figure, choice);
    block.hidden = figure.across ? new Set(rows.map((row) => row[figure.across])).size < 2 : !rows.length;
    return [block, figure, rows, asked().get(lineKey(figure))];
  });
  section.hidden = !section.querySelector("form, .blocks > :not([hidden], .note, .kicker)");
  document.querySelector(`nav a[href="#${section.id}"]`)?.parentElement.toggleAttribute("hidden", section.hidden);
  return figures.filter(([block]) => !block.hidden);
}

async function show() {
  const choice = chosen();
  // A pick changes the heights above the section that is being read, which should stay where it is.
  const reading = sections.find((section) => !section.hidden && section.getBoundingClientRect().bottom > 100);
  const top = scrollY && reading?.getBoundingClientRect().top;
  const figures = sections.flatMap((section, number) => fill(section, number, choice));
  readOut([]);
  forgetRemovedCharts();
  for (const figure of figures) await draw(...figure);
  for (const table of document.querySelectorAll(".scroll")) table.classList.toggle("wide", table.scrollWidth > table.clientWidth + 1);
  if (top && !reading.hidden) scrollBy(0, reading.getBoundingClientRect().top - top);
}

let pending = 0;
let queue = Promise.resolve();
function refresh(scrolls) {
  delete document.body.dataset.ready;
  pending += 1;
  queue = queue.then(show).catch(reportError).then(() => {
    if (scrolls) document.getElementById(asked().get("section") ?? location.hash.slice(1))?.scrollIntoView();
    if (!--pending) document.body.dataset.ready = "true";
  });
}

function go(key, value) {
  const next = new URLSearchParams([...asked()].filter(([name, own]) => own && ![key, "section"].includes(name)));
  if (value && value !== usual[key]) next.set(key, value);
  history.pushState(null, "", `#${next}`);
}

addEventListener("change", ({ target }) => {
  go(target.name || lineKey(JSON.parse(target.closest(".drawn").dataset.figure)), target.value);
  refresh(false);
});
document.querySelector("nav")?.addEventListener("click", (event) => {
  const section = event.target.hash?.slice(1);
  if (!section) return;
  event.preventDefault();
  go("section", section);
  document.getElementById(section).scrollIntoView();
});
addEventListener("hashchange", () => refresh(true));

let width = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== width) refresh(false);
  width = innerWidth;
});

let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details.table:not([open])")];
  for (const details of unfolded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
});

refresh(true);
