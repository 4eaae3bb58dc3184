// Completes an entity's name. The field shows the name, and its form sends the identifier that was chosen.

import { call } from "./api.js";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function describe({ key, name, type, species, matched, papers }) {
  const parts = [species || type.replace("_", " "), matched !== name && `also ${matched}`, key.startsWith("name:") ? "no identifier" : key];
  return [...parts, `${papers.toLocaleString("en")} paper${papers === 1 ? "" : "s"}`].filter(Boolean).join(" · ");
}

export function complete(input, number) {
  const list = element("ul", { id: `choices-${number}`, role: "listbox", hidden: true });
  const sent = element("input", { type: "hidden", name: input.name, value: input.dataset.complete || input.value });
  let suggestions = [];
  let active = -1;

  input.removeAttribute("name");
  Object.assign(input, { role: "combobox", autocomplete: "off", ariaAutoComplete: "list", ariaExpanded: false });
  input.setAttribute("aria-controls", list.id);
  input.closest(".completing").append(list, sent);

  function show(found) {
    suggestions = found;
    list.replaceChildren(
      ...found.map((suggestion, place) => {
        const properties = { id: `${list.id}-${place}`, role: "option", onclick: () => choose(suggestion) };
        return element("li", properties, element("b", {}, suggestion.name), element("small", {}, describe(suggestion)));
      }),
    );
    list.hidden = !found.length;
    input.ariaExpanded = !list.hidden;
    activate(-1);
  }

  function activate(place) {
    active = place;
    [...list.children].forEach((option, index) => (option.ariaSelected = index === place));
    input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
  }

  function choose(suggestion) {
    input.value = suggestion.name;
    sent.value = suggestion.key;
    show([]);
    if ("opensChoice" in input.dataset) input.form.requestSubmit();
  }

  input.addEventListener("input", async () => {
    const text = (sent.value = input.value);
    const path = `/api/suggest?${new URLSearchParams({ text })}`;
    const found = text.trim().length < 2 ? [] : await call("GET", path).catch(() => []);
    if (text === sent.value && document.activeElement === input) show(found);
  });
  input.addEventListener("keydown", (event) => {
    if (list.hidden) return;
    if (event.key === "ArrowDown") activate((active + 1) % suggestions.length);
    else if (event.key === "ArrowUp") activate((active < 1 ? suggestions.length : active) - 1);
    else if (event.key === "Enter" && active >= 0) choose(suggestions[active]);
    else if (event.key === "Escape") show([]);
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", () => show([]));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the field keeps the focus
}
