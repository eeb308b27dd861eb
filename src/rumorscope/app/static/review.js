import { attempt, call, find, reviewer, signature } from "./app.js";

const { queue } = find("queue").dataset;
const saved = [];
let item = null, mode, busy = false;

const percent = share => `${Math.min(Math.round(100 * share), 99)}%`;
const named = method => find("keys").querySelector(`[data-method="${method}"]`)?.lastChild.textContent.trim() ?? method;

function quoted(text) {
  const article = document.createElement("article");
  article.append(Object.assign(document.createElement("p"), { textContent: text || "(no words)", dir: "auto" }));
  return article;
}

function described(guess) {
  const sure = guess.labelled_by === "person" ? " (by a person's label)" : guess.probability ? ` (${percent(guess.probability)})` : "";
  return [
    `Read as: ${guess.stance}${sure}${guess.method ? `, ${named(guess.method)}` : ""}.`,
    guess.score && `${guess.borderline ? "Borderline match" : "Match"} ${percent(guess.score)}: ${guess.why}.`,
    guess.below && `Posts below it: ${guess.below.toLocaleString("en")}.`,
  ].filter(Boolean).join(" ");
}

function show(otherwise) {
  find("item").hidden = !item;
  Object.assign(find("empty"), { textContent: otherwise, hidden: !!item });
  for (const button of find("keys").querySelectorAll("button:not(#undo)")) button.disabled = !item;
  if (!item) return;
  find("item").dataset.post = item.post_id;
  find("claim").textContent = item.claim;
  const above = item.above.map(quoted);
  if (item.left_out_above) above.splice(1, 0, quoted(`(${item.left_out_above} more in between)`));
  find("above").replaceChildren(...above);
  find("above").scrollTop = find("above").scrollHeight;
  find("text").textContent = item.text || "(no words)";
  find("author").textContent = item.author ?? "";
  Object.assign(find("guess"), { textContent: item.guess ? described(item.guess) : "", hidden: !item.guess });
  if (find("agree")) find("agree").disabled = !item.guess;
  if (find("unrelated")) find("unrelated").hidden = item.inherits_claim;
}

async function next(turn = {}) {
  item = null;
  if (!reviewer()) return show("Write your name at the top, and press Enter.");
  try {
    const answer = await call("POST", "/api/queue", { queue, reviewer: reviewer(), ...turn });
    ({ item, review_mode: mode } = answer);
    show(answer.left ? "The rest of this queue is skipped, or with other reviewers." : "Nothing is left in this queue.");
  } catch (error) {
    show("Reload the page to go on.");
    throw error;
  }
}

async function save(stance, method) {
  const { post_id, claim_id } = item;
  const { id } = await call("POST", "/api/labels", { post_id, claim_id, stance, method, review_mode: mode, reviewer: signature() });
  saved.push(id);
  find("saved").textContent = `Saved: ${method ? named(method) : stance ?? "match"}. ${saved.length} this sitting.`;
  await next();
}

async function undo() {
  if (!saved.length) throw new Error("There is nothing to undo in this sitting. An earlier label can be undone on its post's page.");
  const undone = await call("POST", "/api/labels/undo", { reviewer: signature(), id: saved.at(-1) });
  saved.pop();
  find("saved").textContent = `Undone. ${saved.length} this sitting.`;
  await next({ again: [undone.post_id, undone.claim_id] });
}

function act(button) {
  if (button.id === "undo") return undo();
  if (button.id === "skip") return next({ skip: [item.post_id, item.claim_id] });
  if (button.id === "agree") return save(item.guess.stance, queue === "methods" ? item.guess.method : null);
  return save(button.dataset.stance, button.dataset.method);
}

// A key that comes while the last one is being saved is dropped: it would label an item that nobody has seen.
async function alone(work) {
  if (busy) return;
  find("queue").ariaBusy = busy = true;
  await attempt(work);
  find("queue").ariaBusy = busy = false;
}

find("keys").addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  button?.blur();
  if (button) alone(() => act(button));
});

document.addEventListener("keydown", event => {
  if (event.target.matches("input") || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // On an Arabic or Chinese keyboard, the key's place stands for its Latin letter.
  const key = /^[a-z0-9]$/i.test(event.key) ? event.key : event.code.replace(/^(Key|Digit)/, "");
  [...find("keys").querySelectorAll("button:not([hidden])")].find(button => button.dataset.key === key.toLowerCase())?.click();
});

find("reviewer").addEventListener("change", ({ target }) => {
  target.blur();
  saved.length = 0;
  alone(next);
});
if (!reviewer()) find("reviewer").focus();
alone(next);
