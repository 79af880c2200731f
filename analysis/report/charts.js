// Draws a figure, and reads out its points to a mouse, a finger or the arrow keys.
const NARROW = 440;
const REACH = 32;
const tip = document.getElementById("tip");
const views = new Map();

const wrapped = (title) => (typeof title === "string" ? title.match(/\S.{0,23}(?=\s|$)|\S+/g) : title);

function fitted(spec, width) {
  const own = structuredClone({ ...spec, width, background: null, autosize: { type: "fit-x", contains: "padding" } });
  if (own.height.step) own.height = own.height.step * new Set(own.data.values.map((row) => row.format)).size;
  own.config.legend.columns = Math.max(1, Math.floor((width - 60) / 170));
  if (width > NARROW) return own;
  own.config.text = { ...own.config.text, limit: width * 0.36, fontSize: 10 };
  Object.assign(own.config.axis, { labelLimit: width * 0.4, tickCount: 4 });
  for (const { encoding: { x } } of own.layer) if (x?.title) x.title = wrapped(x.title);
  return own;
}

async function draw(block, { spec, series }, values, only) {
  const chart = block.querySelector(".chart");
  const own = fitted({ ...spec, data: { name: "rows", values } }, chart.clientWidth);
  if (series) {
    const names = [...new Set(values.map((row) => row[series]))];
    const select = block.querySelector("select");
    select.replaceChildren(new Option("all", ""), ...names.map((name) => new Option(name, name, false, name === only)));
    select.parentElement.hidden = names.length < 2;
    if (names.includes(only)) own.transform.unshift({ filter: { field: series, equal: only } });
  }
  views.get(block)?.finalize();
  views.set(block, await vegaEmbed(chart, own, { actions: false, renderer: "svg", tooltip: false, defaultStyle: false }));
}

function forgetRemovedCharts() {
  for (const [block, view] of views) if (!block.isConnected) view.finalize(), views.delete(block);
}

const pointsOf = (chart) => [...chart.querySelectorAll(".role-mark [aria-roledescription=point]")];

function centreOf(point) {
  const { e, f } = point.getScreenCTM();
  return [e, f];
}

const distance = ([x, y], [u, v]) => Math.hypot(x - u, y - v);

function readOut(points) {
  for (const point of document.querySelectorAll(".chart .read")) point.classList.remove("read");
  tip.hidden = !points.length;
  if (tip.hidden) return;
  points[0].classList.add("read");
  const texts = points.map((point) => point.getAttribute("aria-label"));
  tip.textContent = [...texts.slice(0, 3), ...(texts[3] ? [`and ${texts.length - 3} more at this spot`] : [])].join("\n\n");
  const [x, y] = centreOf(points[0]);
  const left = Math.min(x - tip.offsetWidth / 2, document.documentElement.clientWidth - tip.offsetWidth - 4);
  const top = y - tip.offsetHeight - 14 > 0 ? y - tip.offsetHeight - 14 : y + 14;
  tip.style.translate = `${Math.max(left, 4) + scrollX}px ${top + scrollY}px`;
}

// The nearest point, and any that it hides, rather than whichever lies on top.
function readOutNearest({ target, clientX, clientY }) {
  const chart = target.closest?.(".chart");
  const away = (point) => distance(centreOf(point), [clientX, clientY]);
  const near = (chart ? pointsOf(chart) : []).map((point) => [away(point), point]).sort(([a], [b]) => a - b);
  const spot = near[0]?.[0] < REACH && centreOf(near[0][1]);
  readOut(near.map(([, point]) => point).filter((point) => spot && distance(centreOf(point), spot) < 1));
}

function readOutNext(event) {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape" || event.key === "Tab") readOut([]);
  if (!step || event.altKey || !event.target.matches(".chart")) return;
  event.preventDefault();
  const points = pointsOf(event.target);
  const at = points.findIndex((point) => point.matches(".read"));
  readOut([points.at(at < 0 && step < 0 ? -1 : (at + step) % points.length)]);
}

addEventListener("pointermove", (event) => event.pointerType === "mouse" && readOutNearest(event));
addEventListener("click", readOutNearest);
addEventListener("keydown", readOutNext);

