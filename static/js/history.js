// Back may bring up a page that the browser kept whole, or refill a form with what was typed in it.
// Neither is for whoever uses this browser next, so such a page is loaded afresh.

addEventListener("pageshow", (event) => {
  const { reader } = document.getElementById("history-script").dataset;
  const isAnothers = event.persisted
    ? localStorage.getItem("reader") !== reader
    : history.state?.reader && history.state.reader !== reader;
  if (isAnothers) {
    for (const form of document.forms) form.reset();
    document.body.hidden = true;
    history.replaceState(null, "");
    location.replace(location.pathname + location.search);
  } else {
    history.replaceState({ reader }, "");
    localStorage.setItem("reader", reader);
  }
});
