// Submits forms without losing their input, and handles sliders, stored choices and script-only buttons.

import { applyPage, parseHtml } from "./live.js";

/** Captures the unit that a slider keeps after its number, as in `10 turns`. `1 in 20` has none. */
const UNIT_PATTERN = /^\S*( (?!in ).*)/;

/**
 * A form's fields as query parameters.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [button]
 */
export function serializeForm(form, button) {
  return new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));
}

/**
 * @param {HTMLFormElement} form
 * @param {Element | null} [errorElement] The server's error message. It is absent if the server did not respond.
 */
function showError(form, errorElement) {
  if (!errorElement) {
    errorElement = Object.assign(document.createElement("p"), { className: "problem", role: "alert" });
    errorElement.textContent = "Malison did not answer. It is safe to try again.";
  }
  errorElement.setAttribute("data-submit-error", "");
  if (form.closest(".masthead")) document.querySelector("main")?.prepend(errorElement);
  else (form.querySelector(".commit") ?? form).append(errorElement);
  errorElement.scrollIntoView({ block: "nearest" });
  /** @type {HTMLInputElement | null} */ (form.querySelector("#faces"))?.select();
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function postForm(form, button) {
  document.querySelector("[data-submit-error]")?.remove();
  const [url, body] = [form.getAttribute("action") ?? "", serializeForm(form, button)];
  // The clock's shortcut buttons have no `ask` field, so they use the stored choice of dice.
  if (url === "/act" && !body.has("ask")) body.set("ask", loadPreference("ask") ?? "never");
  const response = await fetch(url, { method: "POST", body });
  if (response.status === 401) return location.reload();
  if (!response.ok) return showError(form, (await parseHtml(response)).querySelector(".problem"));
  if (new URL(response.url).pathname !== location.pathname) return location.assign(response.url);
  history.replaceState(null, "", response.url);
  applyPage(await parseHtml(response), false);
  form.reset();
  restoreChoices();
}

/** @param {SubmitEvent} event */
function handleSubmit(event) {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.matches(".lab")) return event.preventDefault();
  if (form.method !== "post" || form.enctype === "multipart/form-data") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  postForm(form, event.submitter)
    .catch(() => showError(form))
    .finally(() => (form.ariaBusy = null));
}

/** @param {string} name */
function loadPreference(name) {
  try {
    return localStorage.getItem(name);
  } catch {
    return null;
  }
}

/**
 * @param {string} name
 * @param {string} value
 */
function savePreference(name, value) {
  try {
    localStorage.setItem(name, value);
  } catch {
    // Storage is disabled, so the preference lasts only as long as the page.
  }
}

function restoreChoices() {
  for (const choice of document.querySelectorAll("input")) {
    if (choice.closest("[data-remember]") && choice.value === loadPreference(choice.name)) choice.checked = true;
  }
}

/** @param {MouseEvent} event */
function handleClick(event) {
  const target = /** @type {Element} */ (event.target);
  document.querySelectorAll(".menu[open]").forEach((menu) => menu.contains(target) || menu.removeAttribute("open"));
  const button = target.closest("button");
  if (!button) return;
  // A double click's first submission may have completed already, which would make the second a new request.
  if (button.type === "submit" && event.detail > 1) event.preventDefault();
  if ("themeSwitch" in button.dataset) {
    const rootData = document.documentElement.dataset;
    rootData.theme = rootData.theme === "light" ? "dark" : "light";
    savePreference("theme", rootData.theme);
  } else if ("allOrNone" in button.dataset) {
    const checkboxes = [...(button.parentElement?.querySelectorAll("input") ?? [])];
    const isChecked = checkboxes.some((checkbox) => !checkbox.checked);
    checkboxes.forEach((checkbox) => (checkbox.checked = isChecked));
    button.dispatchEvent(new Event("input", { bubbles: true }));
  } else if (button.dataset.copy) {
    // `navigator.clipboard` is undefined outside a secure context, so there the link is only selected.
    getSelection()?.selectAllChildren(button.closest(".card")?.querySelector(".address") ?? button);
    navigator.clipboard?.writeText(button.dataset.copy).then(() => (button.textContent = "Copied"));
  } else if ("print" in button.dataset) {
    print();
  }
}

/** Shows only the checked characters' records, such as items, or all records while no character is checked. */
function filterRecordOptions() {
  const checkedNames = [...document.querySelectorAll("[name=who]:checked")].map((input) => input.getAttribute("value"));
  for (const group of document.querySelectorAll("optgroup")) {
    group.hidden = checkedNames.length > 0 && !checkedNames.includes(group.label);
  }
}

/** @param {Event} event */
function handleInput({ target }) {
  // An edit invalidates the preview, so it can no longer be confirmed.
  if (target instanceof Element && target.closest("[data-previewed]")) {
    document.querySelector("[data-preview]")?.classList.add("stale");
    document.querySelectorAll("[data-preview] button").forEach((button) => button.setAttribute("disabled", ""));
  }
  filterRecordOptions();
  if (!(target instanceof HTMLInputElement)) return;
  if (target.closest("[data-remember]")) savePreference(target.name, target.value);
  const [textInput, slider] = target.closest(".slide")?.querySelectorAll("input") ?? [];
  if (target === slider)
    textInput.value = slider.value + (UNIT_PATTERN.exec(textInput.value || textInput.placeholder)?.[1] ?? "");
  if (target === textInput && !isNaN(parseInt(textInput.value)) && !textInput.value.includes(" in ")) {
    slider.value = String(parseInt(textInput.value));
  }
}

export function enhanceForms() {
  document.addEventListener("submit", handleSubmit);
  document.addEventListener("click", handleClick);
  document.addEventListener("input", handleInput, true);
  document.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") document.querySelector(".menu[open]")?.removeAttribute("open");
  });
  document.addEventListener("contentreplaced", restoreChoices);
  filterRecordOptions();
  restoreChoices();
}
