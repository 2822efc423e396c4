// Behaviour that any page asks for with a data attribute. The content security policy allows no
// inline script.

function showToast(text) {
  const toast = document.getElementById("toast");
  toast.textContent = text;
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => (toast.textContent = ""), 8000);
}

// The cookie, not the page, has the token that is current after signing in again in another tab.
function readCsrfToken() {
  return document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1];
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (menu !== except) menu.open = false;
  }
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target.closest("summary")?.parentElement);
  const toggle = target.closest("[data-toggle]");
  if (toggle) {
    const shown = document.getElementById(toggle.dataset.toggle).classList.toggle("shown");
    toggle.setAttribute("aria-expanded", shown);
  }
  const opener = target.closest("[data-dialog]");
  if (opener) document.getElementById(opener.dataset.dialog).showModal();
  if (target.closest("[data-close]")) target.closest("dialog").close();
  const copy = target.closest("[data-copy]");
  if (copy) {
    const field = document.getElementById(copy.dataset.copy);
    field.select();
    navigator.clipboard?.writeText(field.value).then(() => showToast("Copied."));
  }
});

document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus());

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit]")) target.form.requestSubmit();
  if (target.matches("[data-check-all]")) {
    for (const box of document.getElementsByName(target.dataset.checkAll)) box.checked = target.checked;
  }
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A lapsed session answers with the sign-in page, which must not land inside a fragment.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (new URL(detail.xhr.responseURL).pathname !== "/login/") return;
  detail.shouldSwap = false;
  showToast("Not saved: you are signed out. Sign in in another tab, then try again.");
});

document.addEventListener("htmx:configRequest", ({ detail }) => {
  const token = readCsrfToken();
  if (!token || detail.verb === "get") return;
  detail.headers["X-CSRFToken"] = token;
  delete detail.parameters.csrfmiddlewaretoken;
});

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  showToast(xhr.status === 409 ? xhr.responseText : "That did not work. Reload the page and try again.");
});

document.addEventListener("htmx:sendError", () => {
  showToast("Not saved: the server cannot be reached. What you typed is still here.");
});
