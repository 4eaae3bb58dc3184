// What every page does. A form or button with data-api="METHOD /path" calls the API and then reloads the page.

import { attempt, call, follow, isTyping, toast, valuesOf } from "./api.js";
import { complete } from "./complete.js";

function send(element, button, body) {
  if (element.dataset.confirm && !confirm(element.dataset.confirm)) return;
  attempt(button, async () => {
    const [method, path] = element.dataset.api.split(" ");
    const answer = await call(method, path, body);
    follow(answer?.submitted_at ? [answer] : [], element.dataset.then);
  });
}

function uploadOf(form) {
  return [...new FormData(form)].reduce((data, [name, value]) => {
    if (value !== "" && value.name !== "") data.append(name, value);
    return data;
  }, new FormData());
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.api) return;
  event.preventDefault();
  send(form, event.submitter, form.enctype === "multipart/form-data" ? uploadOf(form) : valuesOf(form));
});

// A search's address is for keeping and sharing, so empty fields stay out of it.
document.addEventListener("formdata", ({ formData }) => {
  for (const name of new Set(formData.keys())) if (formData.getAll(name).every((v) => v === "")) formData.delete(name);
});

async function copy(text) {
  if (!navigator.clipboard) return prompt("Copy this:", text); // only https and localhost may use the clipboard
  await navigator.clipboard.writeText(text);
  toast("Copied, with PMID and identifiers");
}

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) if (!menu.firstElementChild.contains(target)) menu.open = false;
  const button = target.closest("button");
  if (!button) return;
  const { api, body, copies, opens } = button.dataset;
  if (api) send(button, button, body && JSON.parse(body));
  if (copies) attempt(button, () => copy(copies));
  if (opens) document.getElementById(opens).showModal();
  if ("closes" in button.dataset) button.closest("dialog").close();
  if ("context" in button.dataset) {
    const shown = button.ariaExpanded !== "true";
    button.ariaExpanded = shown;
    for (const part of button.closest(".evidence").querySelectorAll(".context")) part.hidden = !shown;
  }
});

document.addEventListener("change", ({ target }) => {
  const { saves, body, key } = target.dataset; // a menu that saves its choice under `key`
  if (saves) {
    attempt(target, async () => {
      await call(...saves.split(" "), { ...JSON.parse(body), [key]: target.value || null });
      toast("Saved");
    }).then(() => target.focus());
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") for (const menu of document.querySelectorAll(".menu[open]")) menu.open = false;
  if (event.key !== "/" || isTyping(event)) return;
  event.preventDefault();
  document.querySelector("input[name=q]:not([type=hidden])")?.select();
});

async function watchJob(id) {
  const job = await call("GET", `/api/jobs/${id}`).catch(() => null);
  const busy = document.querySelector("dialog[open]") || document.activeElement.matches("input, textarea");
  if (job?.finished_at && !busy) return location.reload();
  if (job?.progress) unfinished.querySelector(".progress").textContent = job.progress;
  setTimeout(watchJob, job ? 400 : 5000, id);
}

const unfinished = document.querySelector("[data-job]");
if (unfinished) watchJob(unfinished.dataset.job);

// After a change far down a page the reader stays there, and hears of the job that is shown at the top.
const shown = document.querySelector("main > .notice[role=status]");
if (shown && sessionStorage.scrolled > 100) {
  scrollTo(0, sessionStorage.scrolled);
  toast(shown.innerText.replaceAll(/\n+/g, " "), { bad: shown.matches(".failed") });
}
if (!unfinished) delete sessionStorage.scrolled;

document.querySelectorAll("input[data-complete]").forEach(complete);
if (matchMedia("(max-width: 860px)").matches) document.querySelector("#filters")?.removeAttribute("open");
