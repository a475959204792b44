// Updates the odds as a form changes: a quick estimate first, and then the full result.
//
// An action's odds are for its form, which is what gets submitted. The lab's are for the request in the URL: its form
// is a view of that request, and an edit changes only the edited field.

import { serializeForm } from "./forms.js";
import { parseHtml } from "./live.js";

/** The delay between the last edit and the request for odds, in milliseconds. */
const DEBOUNCE_DELAY = 30;
/** The delay before the lab's lists are fetched again, in milliseconds. Rendering a page locks the campaign. */
const REFRESH_DELAY = 150;
/** The fields that do not affect the odds. */
const IGNORED_FIELDS = ["once", "next", "ask", "quick"];
/** The lab's fields for which an empty value differs from an absent one, which gets a default. */
const FIELDS_KEPT_WHEN_EMPTY = ["who", "about", "scenario"];

/**
 * Fetches rendered odds, or an error message. Only an abort rejects.
 * @param {string} url
 * @param {AbortSignal} signal
 * @returns {Promise<{ nodes: Node[], isError: boolean }>}
 */
async function fetchOdds(url, signal) {
  const response = await fetch(url, { signal }).catch(() => undefined);
  const page = response && (await parseHtml(response).catch(() => undefined));
  signal.throwIfAborted();
  // The server reports a failed job, such as a timeout, with status 200 and a single `.quiet` element.
  const errorElement = page?.querySelector("body > .quiet:only-child, main .problem");
  if (errorElement) return { nodes: [errorElement], isError: true };
  if (page && response?.ok) return { nodes: [...page.body.childNodes], isError: false };
  const textContent = response ? `The request failed with status ${response.status}.` : "Malison did not answer.";
  return { nodes: [Object.assign(document.createElement("p"), { className: "quiet", textContent })], isError: true };
}

/**
 * Shows the estimate and then the full result. If only the full result fails, the estimate stays above the error.
 * @param {string} url
 * @param {HTMLElement} panel
 * @param {AbortSignal} signal
 */
async function showOdds(url, panel, signal) {
  const estimate = await fetchOdds(`${url}&quick=yes`, signal);
  panel.replaceChildren(...estimate.nodes);
  panel.classList.remove("stale");
  const result = await fetchOdds(url, signal);
  if (result.isError && !estimate.isError) panel.append(...result.nodes);
  else panel.replaceChildren(...result.nodes);
}

/**
 * Copies one field's values from `fields` to `request`.
 * @param {URLSearchParams} request
 * @param {URLSearchParams} fields
 * @param {string} name
 */
function copyField(request, fields, name) {
  const [first = "", ...rest] = fields.getAll(name).filter(Boolean);
  if (first || FIELDS_KEPT_WHEN_EMPTY.includes(name)) request.set(name, first);
  else request.delete(name);
  rest.forEach((value) => request.append(name, value));
}

/**
 * The request in the URL. A field that it lacks gets the form's default, so that the URL is complete from then on.
 * @param {HTMLFormElement} form
 */
function readRequest(form) {
  const [request, defaults] = [new URLSearchParams(location.search), serializeForm(form)];
  for (const name of new Set(defaults.keys())) {
    if (!request.has(name) || (!request.get(name) && !FIELDS_KEPT_WHEN_EMPTY.includes(name))) {
      copyField(request, defaults, name);
    }
  }
  IGNORED_FIELDS.forEach((name) => request.delete(name));
  return request;
}

/**
 * The name of the field that an input event changed. A slider and "All or none" change the field beside them.
 * @param {Event} event
 */
function getEditedName({ target }) {
  if (!(target instanceof Element)) return null;
  return target.getAttribute("name") ?? target.parentElement?.querySelector("[name]")?.getAttribute("name");
}

/**
 * A part's labels, controls and options, without the values that are entered or selected.
 * @param {Element} part
 */
function describeStructure(part) {
  const controls = [...part.querySelectorAll("[name], option")];
  return JSON.stringify([
    [...part.querySelectorAll("label > span")].map((label) => label.textContent),
    controls.map((control) => [control.getAttribute("name"), control.getAttribute("placeholder")]),
    controls.map((control) => control instanceof HTMLOptionElement && control.value),
  ]);
}

/**
 * Updates the parts of the lab's form that are derived from the request, such as the list of what can vary.
 * @param {HTMLFormElement} form
 * @param {AbortSignal} signal
 */
async function refreshDerivedParts(form, signal) {
  await new Promise((resolve) => setTimeout(resolve, REFRESH_DELAY));
  const page = await parseHtml(await fetch(location.href, { signal }));
  if (signal.aborted) return;
  for (const part of form.querySelectorAll("[data-derived]")) {
    const replacement = page.getElementById(part.id);
    if (!replacement || describeStructure(replacement) === describeStructure(part)) continue;
    const focusedElement = part.contains(document.activeElement) ? document.activeElement : null;
    if (focusedElement instanceof HTMLInputElement) {
      // Replacing it now would interrupt the typing or the drag.
      focusedElement.addEventListener("blur", () => refreshDerivedParts(form, signal).catch(() => {}), {
        once: true,
        signal,
      });
      continue;
    }
    part.replaceChildren(...replacement.childNodes);
    [...part.querySelectorAll("select")].find(({ name }) => name === focusedElement?.getAttribute("name"))?.focus();
  }
  // A list that was empty until now shows a default, which the request has to get too.
  const request = new URLSearchParams(location.search);
  for (const select of form.querySelectorAll("select")) {
    if (select.value && !request.has(select.name)) select.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

export function bindOddsPanel() {
  const form = document.querySelector("form[data-odds]");
  const panel = document.getElementById("odds");
  if (!(form instanceof HTMLFormElement) || !panel) return;
  const request = form.matches(".lab") ? readRequest(form) : null;
  let [controller, timer, lastQuery] = [new AbortController(), 0, ""];

  /** @param {boolean} isForced Whether to send the request even if the query has not changed. */
  const updateOdds = (isForced) => {
    const fields =
      request ?? [...serializeForm(form)].filter(([name, value]) => value && !IGNORED_FIELDS.includes(name));
    const query = `?${new URLSearchParams(fields)}`;
    if (query === lastQuery && !isForced) return;
    const isInitial = !lastQuery;
    lastQuery = query;
    // Aborting the request cancels the server's job.
    controller.abort();
    controller = new AbortController();
    const { signal } = controller;
    panel.ariaBusy = "true";
    panel.classList.add("stale");
    document.querySelectorAll("a[data-carry]").forEach((link) => {
      if (link instanceof HTMLAnchorElement) link.search = query;
    });
    const sendRequests = async () => {
      const isComplete = query === location.search;
      // The URL of an insertion's preview has to stay intact, so that a reload shows the preview again.
      if (!(isInitial && "previewed" in form.dataset)) history.replaceState(null, "", query);
      const refresh = request && !(isInitial && isComplete) && refreshDerivedParts(form, signal);
      await Promise.all([showOdds(form.dataset.odds + query, panel, signal), refresh]);
      if (!signal.aborted) panel.ariaBusy = null;
    };
    clearTimeout(timer);
    timer = setTimeout(() => sendRequests().catch(() => {}), isInitial ? 0 : DEBOUNCE_DELAY);
  };
  form.addEventListener("input", (event) => {
    const name = getEditedName(event);
    if (request && name) copyField(request, serializeForm(form), name);
    updateOdds(false);
  });
  // A field in the odds panel only affects the odds, so Enter there must not submit the action's form.
  panel.closest("section")?.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
  });
  document.addEventListener("campaignchange", () => updateOdds(true));
  updateOdds(false);
}
