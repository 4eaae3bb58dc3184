// The review desk. Actions run strictly one after another, and the desk moves on only once a decision is saved.

import { call, isTyping, reach, toast } from "./api.js";

const [desk, reading, tagField, noteField, tagBar, leftCount] = ["desk", "reading", "tag", "note", "tags", "left"].map((id) =>
  document.getElementById(id),
);
const watch = desk.dataset.watch;
const lines = [...document.querySelectorAll("#queue a")];
const labTags = JSON.parse(desk.dataset.tags);
const cards = new Map();
const undoable = JSON.parse(sessionStorage.getItem(watch) ?? "[]"); // this tab's changes, never a colleague's
let current = lines.find((line) => line.ariaCurrent);
let pending = Promise.resolve();

const tagsOf = (line) => JSON.parse(line.dataset.tags);
const nextUndecided = () => [...lines.slice(lines.indexOf(current) + 1), ...lines].find((l) => l !== current && !l.dataset.label);

function act(action) {
  const seen = current;
  pending = pending.then(() => action(seen)).catch((error) => toast(error.message, { bad: true }));
}

function cardOf(line) {
  if (!cards.has(line)) {
    const fetched = reach(`${watch}/card?${new URLSearchParams({ paper: line.dataset.paper })}`).then((response) => {
      if (!response.ok) throw new Error("That paper could not be loaded. Reload the page.");
      return response.text();
    });
    fetched.catch(() => cards.delete(line));
    cards.set(line, fetched);
  }
  return cards.get(line);
}

function showControls() {
  const chosen = tagsOf(current);
  labTags.push(...chosen.filter((tag) => !labTags.includes(tag)));
  for (const button of desk.querySelectorAll("button[data-label]")) button.ariaPressed = button.dataset.label === current.dataset.label;
  if (!labTags.length) return;
  tagBar.replaceChildren(
    ...labTags.map((tag, place) => {
      const chip = Object.assign(document.createElement("button"), { className: "chip", ariaPressed: chosen.includes(tag) });
      if (place < 9) chip.append(Object.assign(document.createElement("kbd"), { textContent: place + 1, ariaHidden: true }));
      chip.append(tag);
      chip.onclick = () => act(() => toggleTag(tag));
      return chip;
    }),
  );
}

function arrive() {
  noteField.value = current.dataset.note;
  showControls();
  current.scrollIntoView({ block: "nearest" });
  reading.scrollTop = 0;
  reading.focus();
  const next = nextUndecided();
  if (next) cardOf(next);
}

async function open(line) {
  if (!line) return;
  if (noteField.value !== current.dataset.note) await save({}); // an earlier try failed
  reading.innerHTML = await cardOf(line);
  current.ariaCurrent = null;
  (current = line).ariaCurrent = "true";
  arrive();
}

function remember(line, decision) {
  const label = decision?.label ?? "";
  leftCount.dataset.count = Math.max(0, +leftCount.dataset.count + !label - !line.dataset.label);
  leftCount.textContent = (+leftCount.dataset.count).toLocaleString("en");
  Object.assign(line.dataset, { label, tags: JSON.stringify(decision?.tags ?? []), note: decision?.note ?? "" });
  showControls();
}

function keepUndoable() {
  sessionStorage.setItem(watch, JSON.stringify(undoable.slice(-500)));
}

async function save(changes) {
  const { paper, label, note } = current.dataset;
  const typed = noteField.value === note ? null : noteField.value;
  const saved = await call("POST", `/api${watch}/decisions`, { paper, label: label || null, note: typed, ...changes });
  if (saved.changed) undoable.push(paper);
  keepUndoable();
  remember(current, saved.paper.decision);
}

function reopen(paper) {
  const address = new URL(location.href);
  address.searchParams.delete("paper");
  if (paper) address.searchParams.set("paper", paper);
  location.assign(address);
  return new Promise(() => {}); // keys pressed from now on must not act on the paper that is leaving
}

async function decide(label, seen) {
  if (seen !== current) return toast("That key came before this paper appeared, so it was not applied.");
  await save({ label });
  const next = nextUndecided();
  await (next ? open(next) : reopen());
}

function toggleTag(tag) {
  const tags = tagsOf(current);
  if (tag) return save({ tags: tags.includes(tag) ? tags.filter((other) => other !== tag) : [...tags, tag] });
}

async function undo() {
  if (!undoable.length) return toast("Nothing to undo");
  const last = undoable.pop();
  keepUndoable();
  const { paper } = await call("POST", `/api${watch}/undo`, { paper: last });
  const line = lines.find((each) => each.dataset.paper === paper.id);
  if (!line) return reopen(paper.id);
  if (line === current) noteField.value = paper.decision?.note ?? "";
  remember(line, paper.decision);
  await open(line);
  toast("Undone");
}

const ACTIONS = {
  r: (seen) => decide("relevant", seen),
  i: (seen) => decide("irrelevant", seen),
  u: (seen) => decide("unsure", seen),
  j: () => open(lines[lines.indexOf(current) + 1]),
  k: () => open(lines[lines.indexOf(current) - 1]),
  z: undo,
};

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (isTyping(event) || (!current && key !== "z")) return;
  if (key === "t" || key === "n") (key === "t" ? tagField : noteField).focus();
  else if (key === "?") document.getElementById("keys").showModal();
  else if (event.repeat) return; // a key held down must not decide on unread papers
  else if (key in ACTIONS) act(ACTIONS[key]);
  else if (/^[1-9]$/.test(key)) act(() => toggleTag(labTags[key - 1]));
  else return;
  event.preventDefault();
});

desk.addEventListener("click", (event) => {
  const line = event.target.closest("#queue a");
  const action = line ? () => open(line) : ACTIONS[event.target.closest("[data-key]")?.dataset.key];
  if (!action || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (event.detail < 2 || !event.target.closest("button[data-label]")) act(action); // a double click is one decision
});

if (current) {
  for (const field of [tagField, noteField]) {
    field.addEventListener("keydown", (event) => {
      if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey))) return;
      event.preventDefault();
      if (event.key === "Escape" && field === tagField) field.value = "";
      reading.focus();
    });
  }
  tagField.addEventListener("blur", () => {
    const tag = tagField.value.trim();
    tagField.value = "";
    if (tag) act(() => save({ tags: [...tagsOf(current), tag] }));
  });
  noteField.addEventListener("change", () => act(() => save({})));
  addEventListener("pagehide", () => noteField.value !== current.dataset.note && save({}));
  arrive();
}
