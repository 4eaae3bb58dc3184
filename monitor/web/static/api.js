// Calls to the API, and telling the user how they went.

export async function call(method, path, body) {
  const json = body !== undefined && !(body instanceof FormData);
  const response = await reach(path, {
    method,
    keepalive: json && path.endsWith("/decisions"), // a note typed just before leaving the page still arrives
    headers: json ? { "Content-Type": "application/json" } : {},
    body: json ? JSON.stringify(body) : body,
  });
  const answer = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export async function reach(path, options) {
  try {
    return await fetch(new URL(path, location.origin), options);
  } catch {
    throw new Error("litwatch cannot be reached, so nothing was saved. Is it still running?");
  }
}

let fading;

export function toast(message, { bad = false } = {}) {
  const box = document.getElementById("toast");
  box.textContent = message;
  box.classList.toggle("bad", bad);
  clearTimeout(fading);
  fading = setTimeout(() => (box.textContent = ""), bad ? 8000 : 2000);
}

// Opens a page that shows these jobs until they end.
export function follow(jobs, path = location.href) {
  const address = new URL(path, location.href);
  address.hash = "";
  address.searchParams.delete("job");
  for (const job of jobs) address.searchParams.append("job", job.id);
  if (jobs.length && path === location.href) sessionStorage.scrolled = scrollY;
  location.assign(address);
}

// A form's fields as JSON. `data-list` splits a field at that pattern; `data-scale` divides a percentage.
export function valuesOf(form) {
  const values = {};
  for (const field of form.elements) {
    if (!field.name || field.type === "file") continue;
    const { list, scale } = field.dataset;
    if (field.type === "checkbox") values[field.name] = field.checked;
    else if (list) values[field.name] = field.value.split(new RegExp(list)).map((item) => item.trim()).filter(Boolean);
    else if (field.type === "number") values[field.name] = field.value ? +(field.value / (scale ?? 1)).toFixed(8) : null;
    else values[field.name] = field.value;
  }
  return values;
}

// Runs `work` with the button disabled, and shows a failure inside the form, or else as a toast.
export async function attempt(button, work) {
  const problem = button.form?.querySelector("[role=alert]");
  button.disabled = true;
  if (problem) problem.hidden = true;
  try {
    await work();
  } catch (error) {
    if (!problem) return toast(error.message, { bad: true });
    problem.textContent = error.message;
    problem.hidden = false;
    problem.scrollIntoView({ block: "nearest" });
  } finally {
    button.disabled = false;
  }
}

export function isTyping(event) {
  return event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, textarea, select, dialog");
}
