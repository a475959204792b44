// Keeps each `data-live` element equal to the server's current rendering of it.

/** The time between requests for the status, in milliseconds, while there is no working stream. */
const POLL_INTERVAL = 1000;
/** The time limit of one request for the status, in milliseconds. */
const POLL_TIMEOUT = 10_000;
/** A stream that has sent nothing after this many milliseconds is being buffered by a proxy. */
const FIRST_EVENT_TIMEOUT = 3000;
/** A value of `lastStatus` that differs from every real status. */
const UNKNOWN_STATUS = "unknown";
const CONTROL_SELECTOR = "a, button, summary, input:not([type=hidden]), select";

/** The fingerprint of each live element's last rendering, by id. @type {Map<string, string>} */
const fingerprints = new Map();
/** The sequence number of the latest page request, so that a slow response never replaces a later one. */
let latestRequestId = 0;
/** Whether an error message has replaced `main`. */
let isShowingError = false;

/** An element's HTML without its form nonces. @param {Element} element */
const computeFingerprint = (element) => element.innerHTML.replace(/name="once" value="\w*"/g, "");

/** @param {Response} response */
export async function parseHtml(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/**
 * Replaces the children of `element` with those of `replacement`, and preserves the focus and the open `details`.
 * @param {Element} element
 * @param {Element} replacement
 * @param {boolean} preservesInput Whether to preserve unsubmitted values too.
 */
function replaceContent(element, replacement, preservesInput) {
  const openIds = [...element.querySelectorAll("details[id][open]")].map((details) => details.id);
  const [oldControls, focusedElement] = [[...element.querySelectorAll(CONTROL_SELECTOR)], document.activeElement];
  element.replaceChildren(...replacement.childNodes);
  openIds.forEach((id) => document.getElementById(id)?.setAttribute("open", ""));
  const newControls = [...element.querySelectorAll(CONTROL_SELECTOR)];
  oldControls.forEach((oldControl, index) => {
    const newControl = findMatchingControl(oldControls, newControls, index);
    if (!(newControl instanceof HTMLElement)) return;
    if (oldControl === focusedElement) newControl.focus({ preventScroll: true });
    if (preservesInput) copyUnsubmittedValue(oldControl, newControl);
  });
  /** @type {HTMLElement | null} */ (element.querySelector("[autofocus]"))?.focus();
  document.dispatchEvent(new Event("contentreplaced"));
}

/**
 * Finds the counterpart of `oldControls[index]`: by id, else by index if the count is unchanged, else by unique name.
 * @param {Element[]} oldControls
 * @param {Element[]} newControls
 * @param {number} index
 */
function findMatchingControl(oldControls, newControls, index) {
  const [id, name] = [oldControls[index].id, oldControls[index].getAttribute("name")];
  if (id) return document.getElementById(id);
  if (oldControls.length === newControls.length) return newControls[index];
  const [oldMatches, newMatches] = [oldControls, newControls].map((controls) =>
    controls.filter((control) => name && control.getAttribute("name") === name),
  );
  return oldMatches.length === 1 && newMatches.length === 1 ? newMatches[0] : null;
}

/**
 * @param {Element} source
 * @param {Element} target
 */
function copyUnsubmittedValue(source, target) {
  if (source instanceof HTMLInputElement && target instanceof HTMLInputElement && source.name === target.name) {
    // Assigning a file input's `value` throws.
    if (source.type === "file") target.files = source.files;
    else if (!source.autofocus && source.value !== source.defaultValue) target.value = source.value;
  } else if (source instanceof HTMLSelectElement && target instanceof HTMLSelectElement) {
    if ([...target.options].some((option) => option.value === source.value)) target.value = source.value;
  }
}

/**
 * Updates the live elements that differ in `newPage`.
 * @param {Document} newPage
 * @param {boolean} preservesInput Whether to preserve unsubmitted values.
 */
export function applyPage(newPage, preservesInput) {
  latestRequestId += 1;
  const nonce = newPage.querySelector("[name=once]")?.getAttribute("value");
  for (const element of document.querySelectorAll("[data-live]")) {
    const replacement = newPage.getElementById(element.id);
    if (!replacement || computeFingerprint(replacement) === fingerprints.get(element.id)) continue;
    fingerprints.set(element.id, computeFingerprint(replacement));
    replaceContent(element, replacement, preservesInput);
  }
  // A submission has used the old nonce, so the next one needs the new nonce to count as a new request.
  if (nonce && !preservesInput) {
    document.querySelectorAll("[name=once]").forEach((input) => input.setAttribute("value", nonce));
  }
}

/** Fetches this page again and applies it. Rejects if a retry could succeed. */
async function refreshPage() {
  const requestId = ++latestRequestId;
  const response = await fetch(location.href);
  if (response.status >= 500) throw new Error(`GET ${location.pathname} returned status ${response.status}`);
  const newPage = await parseHtml(response);
  // Status 405 means that this page is the response to a POST, which cannot be fetched again.
  if (requestId !== latestRequestId || response.status === 405) return;
  if (response.redirected) location.replace(response.url);
  else if (response.ok && isShowingError) location.reload();
  else if (response.ok) applyPage(newPage, true);
  else {
    isShowingError = true;
    document.querySelector("main")?.replaceWith(newPage.querySelector("main") ?? "");
  }
}

/** Loads a log entry's details when its `details` element opens. @param {EventTarget | null} details */
async function loadDetails(details) {
  if (!(details instanceof HTMLDetailsElement && details.open && details.dataset.unfold)) return;
  const content = (await parseHtml(await fetch(details.dataset.unfold))).querySelector("[data-unfolded]");
  if (content) details.lastElementChild?.replaceWith(content);
}

/** Refreshes the page, and dispatches `campaignchange` on `document`, whenever the campaign's status changes. */
export function subscribeToCampaign() {
  const { events: eventsUrl, status: statusUrl } = document.body.dataset;
  const offlineNotice = document.getElementById("offline");
  if (!eventsUrl || !statusUrl || !offlineNotice) return;
  for (const element of document.querySelectorAll("[data-live]")) {
    fingerprints.set(element.id, computeFingerprint(element));
  }
  document.addEventListener("toggle", (event) => loadDetails(event.target).catch(() => {}), true);

  /** @type {EventSource | undefined} */
  let stream;
  let [timer, lastStatus, pollController] = [0, "", new AbortController()];
  const channel = new BroadcastChannel("stream");

  /** Closes the stream and cancels polling. Returns whether the page still needs updates. */
  const disconnect = () => {
    stream?.close();
    stream = undefined;
    pollController.abort();
    clearTimeout(timer);
    return !document.hidden && offlineNotice.isConnected;
  };

  /** @param {string} status */
  const applyStatus = (status) => {
    offlineNotice.hidden = true;
    if (status === lastStatus) return;
    if (lastStatus) document.dispatchEvent(new Event("campaignchange"));
    lastStatus = status;
    refreshPage().catch(() => {
      lastStatus = UNKNOWN_STATUS;
      // A stream does not repeat a status, so the retry has to come from polling.
      if (stream) pollStatus();
    });
  };

  const pollStatus = async () => {
    if (!disconnect()) return;
    const { signal } = (pollController = new AbortController());
    const options = { signal: AbortSignal.any([signal, AbortSignal.timeout(POLL_TIMEOUT)]) };
    const response = await fetch(statusUrl, options).catch(() => undefined);
    const status = response?.ok ? await response.text().catch(() => "") : "";
    if (signal.aborted) return;
    // The server is reachable again, so the focused page goes back to a stream.
    if (status && !offlineNotice.hidden && document.hasFocus()) openStream();
    else timer = setTimeout(pollStatus, POLL_INTERVAL);
    if (status) return applyStatus(status);
    [offlineNotice.hidden, lastStatus] = [false, UNKNOWN_STATUS];
    // If the link has been revoked, this displays the server's error message.
    if (response && response.status < 500) refreshPage().catch(() => {});
  };

  // A browser allows six connections to a server, so only the most recently focused page has a stream.
  const openStream = () => {
    if (!disconnect()) return;
    channel.postMessage("opened");
    stream = new EventSource(eventsUrl);
    timer = setTimeout(pollStatus, FIRST_EVENT_TIMEOUT);
    stream.onmessage = (event) => {
      clearTimeout(timer);
      applyStatus(event.data);
    };
    stream.onerror = pollStatus;
  };
  channel.onmessage = () => stream && pollStatus();
  document.addEventListener("visibilitychange", openStream);
  addEventListener("focus", () => stream ?? openStream());
  addEventListener("online", openStream);
  addEventListener("pageshow", (event) => event.persisted && openStream());
  openStream();
}
