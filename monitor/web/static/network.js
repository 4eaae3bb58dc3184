// The network picture: drag to move, zoom, light a node's neighbours, and show an edge's sentences beside it.

const picture = document.getElementById("network");
const view = picture.viewBox.baseVal;
const whole = picture.getAttribute("viewBox");
const edges = [...picture.querySelectorAll(".edge")];
const nodes = [...picture.querySelectorAll(".node")];

function zoom(factor, about = { x: view.x + view.width / 2, y: view.y + view.height / 2 }) {
  view.x = about.x - (about.x - view.x) * factor;
  view.y = about.y - (about.y - view.y) * factor;
  view.width *= factor;
  view.height *= factor;
}

for (const button of document.querySelectorAll("[data-zoom]")) {
  button.onclick = () => (+button.dataset.zoom ? zoom(+button.dataset.zoom) : picture.setAttribute("viewBox", whole));
}

const pointed = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse());

picture.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return; // a plain wheel scrolls the page
  event.preventDefault();
  zoom(event.deltaY > 0 ? 1.1 : 1 / 1.1, pointed(event));
});

picture.addEventListener("pointerdown", (down) => {
  if (down.target !== picture) return;
  const held = pointed(down);
  picture.setPointerCapture(down.pointerId);
  picture.onpointermove = (move) => {
    const now = pointed(move);
    view.x += held.x - now.x;
    view.y += held.y - now.y;
  };
  picture.onlostpointercapture = () => (picture.onpointermove = null);
});

function light({ target }) {
  const key = target.closest(".node")?.dataset.key;
  const touching = edges.filter(({ dataset }) => dataset.head === key || dataset.tail === key);
  const near = new Set(touching.flatMap(({ dataset }) => [dataset.head, dataset.tail]));
  for (const edge of edges) edge.classList.toggle("faded", Boolean(key) && !touching.includes(edge));
  for (const node of nodes) node.classList.toggle("faded", Boolean(key) && !near.has(node.dataset.key));
}

for (const kind of ["pointerover", "focusin"]) picture.addEventListener(kind, light);

function choose(chosen) {
  for (const edge of edges) {
    edge.setAttribute("aria-current", "true");
    if (edge !== chosen) edge.removeAttribute("aria-current");
    document.getElementById(edge.dataset.sentences).hidden = edge !== chosen;
  }
}

for (const edge of edges) {
  edge.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    choose(edge);
    document.getElementById("sentences").scrollIntoView({ block: "nearest" });
  });
}
choose(edges[0]);

// On a phone the whole picture is too small to read, so it opens on its first edge.
const scale = picture.getScreenCTM().a;
if (scale < 0.5) {
  const { x, y, width, height } = edges[0].getBBox();
  zoom(scale / 0.75);
  view.x = x + (width - view.width) / 2;
  view.y = y + (height - view.height) / 2;
}
