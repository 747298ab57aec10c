"use strict";

// Where each graph has been moved to, by its id, so that a refresh leaves it there.
const views = new Map();

function move(graph, view) {
  views.set(graph.id, view);
  graph.querySelector(".canvas").setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.scale})`);
}

function frameOf(graph) {
  return graph.querySelector(":scope > svg").getBoundingClientRect();
}

function fit(graph) {
  const frame = frameOf(graph), { width, height } = graph.dataset;
  const scale = Math.min(1, frame.width / width, frame.height / height);
  return { scale, x: (frame.width - width * scale) / 2, y: (frame.height - height * scale) / 2 };
}

// Centres a node, but leaves no empty margin where the graph could fill it.
function centred(graph, node, scale) {
  const frame = frameOf(graph), { e, f } = node.transform.baseVal[0].matrix, box = node.getBBox();
  const place = (room, size, middle) => size <= room ? (room - size) / 2 : Math.min(0, Math.max(room - size, room / 2 - middle));
  return {
    scale,
    x: place(frame.width, graph.dataset.width * scale, (e + box.width / 2) * scale),
    y: place(frame.height, graph.dataset.height * scale, (f + box.height / 2) * scale),
  };
}

// A graph opens zoomed to fit if it is readable that way, and otherwise at the node that matters.
function firstView(graph) {
  const fitted = fit(graph), readableScale = 0.75, closeScale = 0.9;
  const node = graph.querySelector(".node.faulty") ?? graph.querySelector(".node.costly") ?? graph.querySelector(".node");
  return fitted.scale >= readableScale ? fitted : centred(graph, node, closeScale);
}

function zoom(graph, factor, x = frameOf(graph).width / 2, y = frameOf(graph).height / 2) {
  const minScale = 0.005, maxScale = 3;
  const view = views.get(graph.id);
  const scale = Math.min(maxScale, Math.max(minScale, view.scale * factor));
  const by = scale / view.scale;
  move(graph, { ...view, scale, x: x - (x - view.x) * by, y: y - (y - view.y) * by });
}

function pan(graph, dx, dy) {
  const view = views.get(graph.id);
  move(graph, { ...view, x: view.x + dx, y: view.y + dy });
}

function pick(graph, node) {
  const panel = graph.querySelector("aside");
  graph.querySelector(".picked")?.classList.remove("picked");
  views.get(graph.id).picked = node?.id;
  panel.hidden = !node;
  if (node) {
    node.classList.add("picked");
    panel.replaceChildren(graph.querySelectorAll("template")[node.id.split("-").pop()].content.cloneNode(true));
  }
}

function prepare() {
  for (const graph of document.querySelectorAll(".graph")) {
    move(graph, views.get(graph.id) ?? firstView(graph));
    pick(graph, graph.querySelector(`[id="${views.get(graph.id).picked}"]`));
  }
  const compare = document.getElementById("compare");
  if (compare) compare.disabled = document.querySelectorAll("[name=run]:checked").length !== 2;
}

let drag = null;

addEventListener("pointerdown", event => {
  const graph = event.target.closest(".graph > svg")?.parentNode;
  const node = event.target.closest(".node");
  drag = graph && event.button === 0 ? { graph, node, x: event.clientX, y: event.clientY, distance: 0 } : null;
});

addEventListener("pointermove", event => {
  if (!drag) return;
  const dx = event.clientX - drag.x, dy = event.clientY - drag.y;
  pan(drag.graph, dx, dy);
  Object.assign(drag, { x: event.clientX, y: event.clientY, distance: drag.distance + Math.hypot(dx, dy) });
});

addEventListener("pointerup", () => {
  const clickPixels = 4; // a hand moves a little during a click
  if (drag?.distance < clickPixels) pick(drag.graph, drag.node);
  drag = null;
});

// The wheel scrolls the page until a graph has the focus. With Ctrl, which a pinch also sends, it zooms.
addEventListener("wheel", event => {
  const graph = event.target.closest(".graph > svg")?.parentNode;
  if (!graph || !(event.ctrlKey || event.metaKey || graph.contains(document.activeElement))) return;
  event.preventDefault();
  const frame = frameOf(graph);
  if (event.ctrlKey || event.metaKey) {
    zoom(graph, Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 120), event.clientX - frame.left, event.clientY - frame.top);
  } else {
    pan(graph, -event.deltaX, -event.deltaY);
  }
}, { passive: false });

addEventListener("keydown", event => {
  const graph = event.target.closest(".graph > svg")?.parentNode, step = 80;
  if (!graph || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = {
    ArrowLeft: () => pan(graph, step, 0), ArrowRight: () => pan(graph, -step, 0),
    ArrowUp: () => pan(graph, 0, step), ArrowDown: () => pan(graph, 0, -step),
    "+": () => zoom(graph, 1.25), "=": () => zoom(graph, 1.25), "-": () => zoom(graph, 0.8), "0": () => move(graph, fit(graph)),
    Enter: () => pick(graph, event.target.closest(".node")), Escape: () => pick(graph, null),
  }[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
});

// Tabbing to a node brings it into view.
addEventListener("keyup", event => {
  const graph = event.target.closest(".graph");
  if (event.key === "Tab" && event.target.matches(".node")) move(graph, centred(graph, event.target, views.get(graph.id).scale));
});

addEventListener("click", event => {
  const button = event.target.closest("button"), graph = button?.closest(".graph");
  if (button?.dataset.zoom === "fit") {
    move(graph, fit(graph));
  } else if (button?.dataset.zoom) {
    zoom(graph, Number(button.dataset.zoom));
  } else if (button?.hasAttribute("data-copy")) {
    getSelection().selectAllChildren(button.previousElementSibling);
    // The Clipboard API is missing on plain HTTP, which is how a cluster's UI is often reached.
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    setTimeout(() => { button.textContent = "Copy"; getSelection().empty(); }, 2000);
  }
});

addEventListener("change", prepare);

// Puts a newer copy of the page in place, keeping what the reader has opened, ticked, scrolled and focused.
function replace(main, fresh) {
  const counterpart = element => element.id ? fresh.querySelector(`[id="${CSS.escape(element.id)}"]`) : null;
  const focused = document.activeElement;
  const scrolled = [...main.querySelectorAll(".scroll")].map(old => [counterpart(old), old.scrollLeft]);
  for (const old of main.querySelectorAll("details")) counterpart(old)?.toggleAttribute("open", old.open);
  for (const old of main.querySelectorAll("[type=checkbox]")) counterpart(old)?.toggleAttribute("checked", old.checked);
  const link = [...fresh.querySelectorAll("a")].find(a => a.getAttribute("href") === focused.getAttribute("href"));
  const refocus = main.contains(focused) ? counterpart(focused) ?? link : null;
  main.replaceWith(fresh);
  for (const [table, left] of scrolled) table?.scrollTo(left, 0);
  refocus?.focus({ preventScroll: true });
  prepare();
}

async function refresh() {
  const state = document.getElementById("state");
  for (let shown = "", pause = 1000; document.querySelector("main[data-refresh]");) {
    await new Promise(resolve => setTimeout(resolve, pause));
    const busy = () => document.hidden || drag || !getSelection().isCollapsed || document.activeElement.matches("[type=search]");
    if (busy()) continue;
    const began = Date.now();
    try {
      const response = await fetch(location.href);
      const text = await response.text();
      if (response.redirected) return location.replace(response.url);
      const page = new DOMParser().parseFromString(text, "text/html");
      if (text !== shown && !busy()) {
        replace(document.querySelector("main"), page.querySelector("main"));
        shown = text;
      }
      Object.assign(state, { hidden: page.getElementById("state").hidden, className: "badge running", textContent: "live" });
      pause = Math.max(1000, 5 * (Date.now() - began)); // a page that is slow to draw is fetched less often
    } catch {
      Object.assign(state, { hidden: false, className: "badge skipped", textContent: "the server has stopped" });
      pause = 5000;
    }
  }
}

prepare();
refresh();
