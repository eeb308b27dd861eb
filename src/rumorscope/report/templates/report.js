const PAGE = 50;
const FIELDS = ["role", "stance", "method", "under", "parent", "from"];
const dialog = document.getElementById("posts");
const [list, more, search] = [".list", ".more", "input"].map(selector => dialog.querySelector(selector));
let loading, behind = [], found = [], subject = "";

async function load() {
  const bytes = Uint8Array.from(atob(document.getElementById("evidence").textContent), char => char.charCodeAt(0));
  const columns = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const names = Object.keys(columns);
  const posts = columns.id.map((_, row) => Object.fromEntries(names.map(name => [name, columns[name][row]])));
  const byId = new Map(posts.map(post => [post.id, post]));
  const answered = new Set(posts.map(post => `${post.scope} ${post.parent}`));
  for (const post of posts) {
    post.above = byId.get(post.parent);
    post.isUnit = post.role === "post" || answered.has(`${post.scope} ${post.id}`);
  }
  return posts;
}

const methodName = method => METHOD_NAMES[method] ?? method.replaceAll("+", " + ");
const percent = share => `${Math.min(Math.round(100 * share), 99)}%`;

function isMethod(method, asked) {
  if (!method) return false;
  return method === asked || (asked === "any" && method !== "none") || (asked === "combination" && method.includes("+"));
}

function fits(post, asked) {
  const inScope = asked.scope === "0" ? post.scope > 0 && !UNSTUDIED.includes(post.scope) : ["any", String(post.scope)].includes(asked.scope);
  return inScope
    && ["role", "stance", "parent"].every(field => !asked[field] || post[field] === asked[field])
    && (!asked.under || isMethod(post.under, asked.under))
    && (!asked.method || (post.isUnit && isMethod(post.method ?? "none", asked.method)))
    && (!asked.from || (!["borderline", "context"].includes(post.role) && post.time >= +asked.from && post.time < +asked.to));
}

function element(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text, ...properties });
}

function card(post) {
  const article = element("article", "", { className: post.stance ?? "" }), footer = element("footer", "");
  const facts = [
    post.stance, post.method && methodName(post.method), post.role === "repost" && "repost",
    post.sure != null && `model ${percent(post.sure)} sure`,
    post.author && element("bdi", post.author), post.id && element("bdi", `id ${post.id}`),
    post.time != null && new Date(1000 * post.time).toISOString().slice(0, 16).replace("T", " "),
    post.replies && `${post.replies} replies`, post.url && element("a", "original", { href: post.url, target: "_blank" }),
  ];
  footer.append(...facts.filter(Boolean).flatMap((fact, place) => place ? [" · ", fact] : [fact]));
  if (post.why) footer.append(element("div", `Match ${percent(post.score)}: ${post.why}`));
  if (post.parent) {
    const above = post.above?.text || post.parent, line = element("div", "Under: ");
    line.append(element("bdi", above.length > 90 ? `${above.slice(0, 90)}…` : above));
    footer.append(line);
  }
  article.append(element("p", post.text, { dir: "auto" }), footer);
  return article;
}

function showMore() {
  list.append(...found.slice(list.children.length, list.children.length + PAGE).map(card));
  more.hidden = list.children.length >= found.length;
}

function show() {
  const words = search.value.toLowerCase();
  found = behind.filter(post => `${post.text} ${post.author ?? ""} ${post.id ?? ""}`.toLowerCase().includes(words));
  dialog.querySelector("h2").textContent = `${subject}: ${found.length.toLocaleString("en")}${THINNED ? " held in this file" : ""}`;
  list.replaceChildren();
  showMore();
}

function describe(asked) {
  const kinds = { post: "Posts", reply: "Replies", repost: "Reposts", borderline: "Borderline matches" };
  const kind = asked.under || asked.parent ? "Replies" : kinds[asked.role] ?? "Posts";
  const method = asked.under ?? asked.method;
  return [kind, asked.stance && `that ${asked.stance}`, method && `(${asked.under ? "under: " : ""}${methodName(method)})`].filter(Boolean).join(" ");
}

document.addEventListener("click", async ({ target }) => {
  if (!FIELDS.some(field => field in target.dataset)) return;
  const asked = { ...target.dataset, scope: target.closest("[data-scope]").dataset.scope };
  behind = (await (loading ??= load())).filter(post => fits(post, asked));
  subject = describe(asked);
  search.value = "";
  show();
  dialog.showModal();
  dialog.scrollTop = 0;
});
more.addEventListener("click", showMore);
search.addEventListener("input", show);
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach(details => { details.open = true; }));
