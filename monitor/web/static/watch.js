// The form of a watch: counts what its query finds, saves it and, for a new one, starts its first work.

import { attempt, call, follow, valuesOf } from "./api.js";

const form = document.getElementById("watch");
const counter = document.getElementById("count");
const counted = document.getElementById("counted");
let created = null; // if the upload is refused, a second try must not create the watch again

counter.addEventListener("click", () =>
  attempt(counter, async () => {
    counted.textContent = "Asking PubMed…";
    try {
      const { total, last_month, warnings } = await call("POST", "/api/pubmed/count", { query: form.elements.query.value });
      const [all, recent] = [total, last_month].map((number) => number.toLocaleString("en"));
      counted.textContent = [`PubMed finds ${all} in all, and ${recent} in the last 30 days.`, ...warnings].join(" ");
    } catch (error) {
      counted.textContent = error.message;
    }
  }),
);

async function start(path, days, unlabelled) {
  const files = [...form.elements.files.files];
  const jobs = [];
  if (files.length) {
    const upload = new FormData();
    for (const file of files) upload.append("files", file);
    if (unlabelled) upload.append("unlabelled", unlabelled);
    jobs.push(await call("POST", `/api${path}/labels`, upload));
  }
  const train = files.length > 0;
  if (form.elements.query.value.trim()) jobs.push(await call("POST", `/api${path}/crawl`, { days: +days, train }));
  else if (train) jobs.push(await call("POST", `/api${path}/train`));
  return jobs;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(event.submitter, async () => {
    const { name: typed, days, unlabelled, ...settings } = valuesOf(form);
    const name = form.dataset.name ?? typed.trim();
    const path = `/watches/${encodeURIComponent(name)}`;
    if (form.dataset.name || created === name) await call("PATCH", `/api${path}`, settings);
    else await call("POST", "/api/watches", { name, settings });
    created = name;
    follow(form.dataset.name ? [] : await start(path, days, unlabelled), path);
  });
});
