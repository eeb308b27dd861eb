const WATCH_MILLISECONDS = 1000;
const FILTERS = { role: "role", stance: "stance", method: "method", under: "under", parent: "parent", from: "since", to: "until" };

export const find = id => document.getElementById(id);
export const reviewer = () => find("reviewer").value.trim();

async function send(verb, path, body) {
  const isFile = body instanceof File;
  const headers = { "Content-Type": isFile ? "text/csv" : "application/json" };
  const answer = await fetch(path, { method: verb, headers, body: isFile ? body : JSON.stringify(body) }).catch(() => {
    throw new Error("The app does not answer, so this may not have been saved. Start `rumorscope serve` again.");
  });
  if (answer.ok) return answer;
  throw new Error((await answer.json().catch(() => ({}))).error ?? `The app failed (${answer.status}). Its terminal says why.`);
}

export const call = async (...request) => (await send(...request)).json();

export async function attempt(work) {
  try {
    await work();
    find("problem").hidden = true;
  } catch (error) {
    Object.assign(find("problem"), { textContent: error.message, hidden: false });
  }
}

export function signature() {
  if (reviewer()) return reviewer();
  find("reviewer").focus();
  throw new Error("Write your name at the top first. Every label has its reviewer's.");
}

const parsed = async answer => new DOMParser().parseFromString(await answer.text(), "text/html");

async function submit(form, button) {
  const fields = Object.fromEntries([...new FormData(form, button)].map(([name, value]) => [name, value || null]));
  if (form.matches("#check")) {
    find("checked").textContent = "Reading it…";
    const answer = await send("POST", "/check", fields).finally(() => find("checked").replaceChildren());
    return find("checked").replaceChildren(...(await parsed(answer)).body.children);
  }
  if (form.matches("#import")) {
    const done = await call("POST", "/api/labels.csv", form.querySelector("input").files[0]);
    alert(`New labels: ${done.new}. Already known: ${done.known}. Rows that say nothing: ${done.blank}. Rows for posts that are not here: ${done.unknown_posts}.`);
    return location.reload();
  }
  const done = await call(...form.dataset.api.split(" "), "signed" in form.dataset ? { ...fields, reviewer: signature() } : fields);
  if ("opensClaim" in form.dataset) location.assign(`/claim?${new URLSearchParams({ id: done.id })}`);
  else location.reload();
}

// The part of the page that shows figures is swapped for a new one, unless the reader is writing in it.
async function refresh() {
  const page = await parsed(await fetch(location.href));
  const old = find("live"), fresh = page.getElementById("live");
  if (!fresh || old.querySelector("details[open] form")) return;
  const opened = [...old.querySelectorAll("details[open] > summary")].map(summary => summary.textContent);
  for (const summary of fresh.querySelectorAll("summary")) summary.parentElement.open = opened.includes(summary.textContent);
  old.replaceWith(fresh);
  document.body.dataset.edition = page.body.dataset.edition;
}

async function state() {
  const status = await call("GET", "/api/status");
  const isOld = () => status.edition > +document.body.dataset.edition;
  if (isOld() && find("live")) await refresh();
  if (status.error) return `These figures are old. ${status.error}`;
  return status.behind ? "Recounting…" : isOld() && (find("live") || find("total")) ? "Reload for the latest count." : "";
}

async function watch() {
  find("status").textContent = await state().catch(() => "The app does not answer. These figures may be old.");
  setTimeout(watch, WATCH_MILLISECONDS);
}

function showOwn() {
  for (const each of document.querySelectorAll("[data-only-for]")) each.hidden = each.dataset.onlyFor !== reviewer();
}

document.addEventListener("submit", event => {
  if (!event.target.matches("[data-api], #check, #import")) return;
  event.preventDefault();
  attempt(() => submit(event.target, event.submitter));
});

document.addEventListener("click", ({ target }) => {
  const scope = target.closest("[data-filter]"), asked = Object.keys(FILTERS).filter(name => name in target.dataset);
  if (!scope || !asked.length) return;
  const query = new URLSearchParams(scope.dataset.filter);
  for (const name of asked) query.set(FILTERS[name], target.dataset[name]);
  location.assign(`/posts?${query}`);
});

find("reviewer").value = localStorage.getItem("reviewer") ?? "";
find("reviewer").addEventListener("change", () => {
  localStorage.setItem("reviewer", reviewer());
  showOwn();
});
showOwn();
watch();
