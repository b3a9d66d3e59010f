"use strict";
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const timed = (selector) =>
  all(selector).map((item) => ({ item, flips: (item.dataset.flips.match(/\d+/g) ?? []).map(Number) }));
const holds = (flips, step) => flips.filter((flip) => flip <= step).length % 2 === 1;

const steps = all("#steps > li");
const nodes = all("#graph .node");
const goalNode = nodes.pop();
const facts = timed("#state li");
const demands = [["met", timed("#goals li")], ["granted", timed("#wishes li")]];
const last = steps.length - 1;
let current = 0;
let timer = null;

// Scrolls a panel, and never the page, until an element is in view.
function reveal(element, panel) {
  const [inner, outer] = [element, panel].map((part) => part.getBoundingClientRect());
  const shift = (from, to) => Math.min(inner[from] - outer[from] - 40, Math.max(inner[to] - outer[to] + 40, 0));
  panel.scrollBy(shift("left", "right"), shift("top", "bottom"));
}

function show(step) {
  current = Math.max(0, Math.min(last, step));
  for (const marked of all("[aria-current]")) marked.removeAttribute("aria-current");
  for (const [element, panel] of [[steps[current], "plan"], [nodes[current - 1], "canvas"]]) {
    element?.setAttribute("aria-current", "step");
    if (element) reveal(element, byId(panel));
  }
  const item = steps[current];
  byId("position").textContent = `Step ${current} of ${last} · cost so far ${item.dataset.cost}`;
  byId("action").textContent = item.querySelector("span").textContent;
  byId("changes").replaceChildren(...item.querySelector("ul").cloneNode(true).children);
  for (const { item, flips } of facts) {
    const [now, changed] = [holds(flips, current), current > 0 && flips.includes(current)];
    item.hidden = !now && !changed;
    item.className = changed ? (now ? "gained" : "lost") : "";
  }
  for (const [counter, parts] of demands.filter(([counter]) => byId(counter))) {
    const met = parts.filter(({ item, flips }) => item.classList.toggle("met", holds(flips, current)));
    byId(counter).textContent = `· ${met.length} of ${parts.length} met`;
  }
  byId("slider").value = current;
  byId("back").disabled = current === 0;
  byId("next").disabled = current === last;
  if (current === last) pause();
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function go(step) {
  pause();
  show(step);
  location.replace(`#${current}`);
}

byId("back").onclick = () => go(current - 1);
byId("next").onclick = () => go(current + 1);
byId("slider").oninput = (event) => go(Number(event.target.value));
byId("play").disabled = last === 0;
byId("play").onclick = () => {
  if (timer) return go(current);
  if (current === last) show(0);
  byId("play").textContent = "Pause";
  timer = setInterval(() => show(current + 1), 900);
};
steps.forEach((item, step) => (item.querySelector("button").onclick = () => go(step)));
nodes.forEach((node, index) => (node.onclick = () => go(index + 1)));
goalNode.onclick = () => go(last);
document.onkeydown = (event) => {
  const step = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: last }[event.key];
  if (step === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  go(step);
};
window.onhashchange = () => show(parseInt(location.hash.slice(1), 10) || 0);

// A wide graph shrinks only as far as it stays legible, and then scrolls.
const svg = document.querySelector("#graph svg");
svg.style.setProperty("--least-width", `${0.75 * svg.getAttribute("width")}px`);
document.querySelector("details").hidden = all("details li").length === 0;
document.body.classList.add("scripted");
window.onhashchange();
