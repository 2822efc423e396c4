// My calls: the keyboard, focus across redrawn rows, and who else is on a row.

const listRows = () => [...document.querySelectorAll("article.call")];
const findRow = () => document.activeElement.closest("article.call");

function step(by) {
  const rows = listRows();
  const row = findRow() ? rows[rows.indexOf(findRow()) + by] : rows[0];
  row?.focus({ preventScroll: true });
  row?.scrollIntoView({ block: "nearest" });
}

// Keys pressed while a row is being saved wait for the new row, so "r" then "1" can be typed fast.
let waiting = [];

function press(key) {
  const row = findRow();
  if (row?.querySelector(".htmx-request")) return waiting.push(key);
  if (key === "j" || key === "k") return step(key === "j" ? 1 : -1);
  if (key === "/") return document.querySelector("input[type=search]").focus();
  const control = (key === "?" ? document : row)?.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (control?.matches("textarea")) control.focus();
  else control?.click();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) return target.form?.requestSubmit();
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog")) return;
  if (target.matches("input:not([type=checkbox]), textarea, select")) {
    if (key === "Escape") findRow() ? findRow().focus() : target.blur();
    return;
  }
  if (!/^([jkrvnwesuo123/?]|Escape)$/.test(key) || (event.repeat && !"jk".includes(key))) return;
  event.preventDefault();
  press(key);
});

// The second half of a double click would land on whatever the redrawn row has in that place.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("article.call button")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.shouldSwap) waiting = [];
});
document.addEventListener("htmx:sendError", () => (waiting = []));

document.addEventListener("htmx:afterSettle", ({ target: row }) => {
  if (!row.matches("article.call")) return;
  if (document.activeElement === document.body) row.focus({ preventScroll: true });
  for (const key of waiting.splice(0)) press(key);
});

// The call is saved by then, but a note that is still being typed is not.
addEventListener("beforeunload", (event) => {
  const notes = [...document.querySelectorAll(".call-panel textarea")];
  if (notes.some((note) => note.value !== note.defaultValue)) event.preventDefault();
});

// An export takes the search as it is now, which may have been typed since the page was loaded.
document.addEventListener("click", ({ target }) => {
  if (!target.dataset.format) return;
  const query = new URLSearchParams(location.search);
  query.set("format", target.dataset.format);
  target.search = query;
});

async function reportPresence() {
  const rows = listRows();
  if (document.hidden || !rows.length) return;
  const idOf = (row) => row.id.replace("entry-", "");
  const body = new URLSearchParams(rows.map((row) => ["shown", idOf(row)]));
  if (findRow()) body.append("open", idOf(findRow()));
  const url = document.getElementById("list").dataset.presence;
  const headers = { "X-CSRFToken": readCsrfToken() };
  const response = await fetch(url, { method: "POST", body, headers }).catch(() => null);
  if (!response?.ok || response.redirected) return;
  const colleagues = await response.json();
  for (const row of listRows()) row.querySelector(".presence").textContent = colleagues[idOf(row)] ?? "";
}

let pause;
document.addEventListener("focusin", () => {
  clearTimeout(pause);
  if (findRow()) pause = setTimeout(reportPresence, 600);
});
setInterval(reportPresence, 15000);
reportPresence();
