// A term is a link into the glossary. Hover, focus or a tap shows its definition in place.

const TIP_MARGIN = 12;

function showTip(term) {
  const [tip, id] = [byId("tip"), term.hash.slice(1)];
  term.setAttribute("aria-describedby", id);
  tip.textContent = byId(id).textContent;
  tip.hidden = false;

  const { left, top, bottom, width } = term.getBoundingClientRect();
  const rightmost = document.documentElement.clientWidth - tip.offsetWidth - TIP_MARGIN;
  const centred = left + width / 2 - tip.offsetWidth / 2;
  const fitsBelow = bottom + tip.offsetHeight < innerHeight;
  tip.style.left = `${scrollX + Math.max(TIP_MARGIN, Math.min(centred, rightmost))}px`;
  tip.style.top = `${scrollY + (fitsBelow ? bottom : top - tip.offsetHeight)}px`;
}

function hideTip() {
  byId("tip").hidden = true;
}

function followAttention({ target }) {
  const term = target.closest(".term");
  if (term) showTip(term);
  else hideTip();
}

// The jump is a step in the history that keeps the game's address, and Back returns the focus.
function visitGlossary(term) {
  history.pushState(history.state, "");
  byId(term.hash.slice(1)).focus();
  addEventListener("popstate", () => term.focus(), { once: true });
}

function listenToTerms() {
  // A finger can't leave a term, so its next tap closes the definition and does nothing else.
  let dismissing = false;
  const onPress = (event) => {
    dismissing = event.pointerType !== "mouse" && !byId("tip").hidden && !event.target.closest(".term");
    if (dismissing) hideTip();
  };
  const onClick = (event) => {
    const term = event.target.closest(".term");
    if (term || (dismissing && event.detail > 0)) swallow(event);
    // A press keeps the reader's place. Enter, which counts no clicks, goes on to the glossary.
    if (term) event.detail > 0 ? showTip(term) : visitGlossary(term);
    dismissing = false;
  };
  document.addEventListener("pointerdown", onPress, true);
  document.addEventListener("click", onClick, true);
  document.addEventListener("pointerover", (event) => event.pointerType === "mouse" && followAttention(event));
  document.documentElement.addEventListener("mouseleave", hideTip);
  document.addEventListener("focusin", followAttention);
  document.addEventListener("keydown", (event) => event.key === "Escape" && hideTip());
}
