// Comforts only: every form and link works without this file.

const on = (type, listener) => document.addEventListener(type, listener, true);

function moveFocus(event, items, step) {
  const next = items[items.indexOf(document.activeElement) + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

// A row of stars is one tab stop, with arrow keys inside it.
function gatherStars(root) {
  for (const row of root.querySelectorAll(".star-row")) {
    const stop = row.querySelector('[aria-pressed="true"]') ?? row.firstElementChild;
    for (const button of row.children) button.tabIndex = button === stop ? 0 : -1;
  }
}

function closeSuggestions() {
  document.getElementById("suggestions")?.replaceChildren();
}

on("keydown", (event) => {
  const stars = event.target.closest(".star-row");
  const search = event.target.closest(".search");
  if (stars) {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (step) moveFocus(event, [...stars.children], step);
  } else if (search && event.key === "Escape") {
    search.elements.q.focus();
    closeSuggestions();
  } else if (search) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) moveFocus(event, [search.elements.q, ...search.querySelectorAll("a")], step);
  }
});

for (const type of ["click", "focusin"]) {
  on(type, (event) => event.target.closest(".search") || closeSuggestions());
}

// Rating or dismissing a book replaces its form, which would otherwise drop the keyboard's place.
let formHadFocus = false;
on("htmx:beforeSwap", (event) => {
  formHadFocus = event.detail.target.contains(document.activeElement);
});
on("htmx:load", (event) => {
  gatherStars(event.target);
  if (formHadFocus && event.target.matches("form")) {
    event.target.querySelector("button:not([tabindex='-1'])").focus({ preventScroll: true });
  }
});

on("htmx:beforeRequest", () => (document.getElementById("trouble").hidden = true));
for (const type of ["htmx:responseError", "htmx:sendError"]) {
  on(type, () => (document.getElementById("trouble").hidden = false));
}

on("loggedOut", () => (document.getElementById("logged-out").hidden = false));

// A form that Back brings out of the browser's memory would not know that it has been saved.
let hasSentForm = false;
on("submit", (event) => (hasSentForm ||= "opened" in event.target.elements));
window.addEventListener("pageshow", (event) => event.persisted && hasSentForm && location.reload());

// On a phone, the current tab may lie beyond the edge.
for (const tab of document.querySelectorAll(":is(.tabs, .one-line) [aria-current]")) {
  const [own, row] = [tab, tab.parentElement].map((each) => each.getBoundingClientRect());
  tab.parentElement.scrollLeft += Math.max(0, own.right - row.right + 32);
}

// A cover that the site has yet to fetch is asked for again. The drawn one is underneath.
const COVER_WAITS = [2, 2, 3, 5, 10, 20];
function askAgainIfBlank(image) {
  if (!image.matches?.(".cover img") || !image.complete || image.naturalWidth) return;
  const [cover, tries] = [image.parentElement, Number(image.dataset.tries ?? 0)];
  image.remove();
  image.dataset.tries = tries + 1;
  if (tries < COVER_WAITS.length) setTimeout(() => cover.append(image.cloneNode()), 1000 * COVER_WAITS[tries]);
}
on("error", (event) => askAgainIfBlank(event.target));
for (const image of [...document.images]) if (image.currentSrc) askAgainIfBlank(image);
