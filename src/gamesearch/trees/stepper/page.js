// Replays steps that were worked out in Python. A step is [node, sentence, marks], and a mark is
// [node, field, text]. Text reaches the page only through textContent, so it is never read as HTML.
"use strict";

const byId = (id) => document.getElementById(id);
const searches = JSON.parse(byId("searches").textContent);
const [view, tree, slider] = ["view", "tree", "slider"].map(byId);
const { width, height } = tree.viewBox.baseVal;
const NOTES = ["value", "alpha", "beta"];
const PATH_LENGTH = 30;

let steps = [];
let position = 0;
let drawn = new Map(); // the marks that the picture shows now
let zoom = 1;

// Going back is the same as going forwards: replay the marks from the start.
function marksAt(last) {
  const marks = new Map();
  for (const [, , changes] of steps.slice(0, last + 1)) {
    for (const [node, field, text] of changes) marks.set(`${node} ${field}`, text);
  }
  return marks;
}

function drawMark(key, text) {
  const [number, field] = key.split(" ");
  const node = byId(`node${number}`);
  if (NOTES.includes(field)) {
    node.querySelectorAll(".note")[NOTES.indexOf(field)].textContent = text;
  } else {
    node.dataset[field] = text;
    byId(`edge${number}`)?.setAttribute(`data-${field}`, text); // the root has no edge
  }
}

function goTo(wanted) {
  position = Math.max(0, Math.min(wanted, steps.length - 1));
  const marks = marksAt(position);
  for (const key of drawn.keys()) if (!marks.has(key)) drawMark(key, "");
  for (const [key, text] of marks) if (drawn.get(key) !== text) drawMark(key, text);
  drawn = marks;

  const [node, sentence] = steps[position];
  tree.querySelector(".current")?.classList.remove("current");
  byId(`node${node}`).classList.add("current");
  byId("sentence").textContent = sentence;
  byId("counter").textContent = `Step ${position + 1} of ${steps.length}`;
  slider.value = position;
  // A button that is truly disabled would lose the focus, and swallow the keys.
  for (const id of ["first", "back"]) byId(id).ariaDisabled = position === 0;
  for (const id of ["next", "last"]) byId(id).ariaDisabled = position === steps.length - 1;
  drawPath();
  keepInView();
}

// In a large tree the nodes above the current one are out of sight, so list them with their values.
function drawPath() {
  const path = [...tree.querySelectorAll('g[data-state="open"], g.current')];
  const items = path.slice(-PATH_LENGTH).map((node) => {
    const item = document.createElement("li");
    const symbol = item.appendChild(tree.cloneNode());
    for (const name of ["id", "style"]) symbol.removeAttribute(name);
    symbol.setAttribute("viewBox", "-20 -20 40 40");
    symbol.append(node.querySelector(".shape").cloneNode());
    if (node.querySelector("rect")) symbol.remove(); // a leaf's value is enough
    const [label, value] = [".label", ".note[font-weight], rect + text"].map((selector) =>
      [...node.querySelectorAll(selector)].map((text) => text.textContent).join(" "),
    );
    item.append(label ? `“${label}” ${value}` : value); // or a move named 1 would read as a number
    return item;
  });
  const list = byId("path");
  list.replaceChildren(...items);
  list.scrollLeft = list.scrollWidth; // if it is too long, show its end
}

// Scroll only when the current node nears an edge, so that the picture mostly stays still.
function keepInView() {
  const node = tree.querySelector(".current").getBoundingClientRect();
  const frame = view.getBoundingClientRect();
  const shift = (start, end, from, size) => {
    const nearsEdge = start < from + size / 6 || end > from + size - size / 6;
    return nearsEdge ? (start + end) / 2 - (from + size / 2) : 0;
  };
  view.scrollBy(
    shift(node.left, node.right, frame.left, view.clientWidth),
    shift(node.top, node.bottom, frame.top, view.clientHeight),
  );
}

function zoomToFit() {
  return Math.min((view.offsetWidth - 2) / width, (view.offsetHeight - 2) / height, 1.8);
}

function setZoom(wanted) {
  zoom = Math.max(Math.min(zoomToFit(), 0.5), Math.min(wanted, 3));
  tree.style.width = `${width * zoom}px`;
  tree.style.height = `${height * zoom}px`;
  keepInView();
}

function choose(search) {
  steps = search.steps;
  slider.max = steps.length - 1;
  document.body.classList.toggle("prunes", searches.length > 1 && search === searches[0]);
  goTo(0);
}

for (const search of searches) {
  const label = document.createElement("label");
  if (searches.length > 1) {
    const radio = label.appendChild(document.createElement("input"));
    Object.assign(radio, { type: "radio", name: "search", checked: search === searches[0] });
    radio.onchange = () => choose(search);
  }
  label.append(` ${search.name}`);
  byId("switch").append(label);
}

const moves = {
  first: () => goTo(0),
  back: () => goTo(position - 1),
  next: () => goTo(position + 1),
  last: () => goTo(Infinity),
  smaller: () => setZoom(zoom / 1.3),
  larger: () => setZoom(zoom * 1.3),
  fit: () => setZoom(zoomToFit()),
};
for (const [id, move] of Object.entries(moves)) byId(id).onclick = move;
slider.oninput = () => goTo(Number(slider.value));
window.onresize = keepInView;

const KEYS = { Home: moves.first, ArrowLeft: moves.back, ArrowRight: moves.next, End: moves.last };
document.onkeydown = (event) => {
  if (!(event.key in KEYS) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault(); // or the slider and the switch would take the key as well
  KEYS[event.key]();
};

// A click on a node goes to the step that reaches it, or that skips it.
tree.onclick = (event) => {
  const number = Number(event.target.closest("g")?.id.replace("node", ""));
  const found = steps.findIndex(([, , marks]) => marks.some(([node]) => node === number));
  if (found >= 0) goTo(found);
};

// The picture comes with its longest notes, to make room for them. The search starts with none.
for (const note of tree.querySelectorAll(".note")) note.textContent = "";
for (const element of tree.children) element.setAttribute("data-state", "");
choose(searches[0]);
const isLarge = zoomToFit() < 0.75; // it would be too small to read, so it scrolls
document.body.classList.toggle("is-large", isLarge);
const everyLevel = (view.offsetHeight - 20) / height; // leaving room for a scroll bar
setZoom(isLarge ? Math.min(1, everyLevel < 0.7 ? 1 : everyLevel) : zoomToFit());
