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
  else if (target !== byId("tip")) hideTip();
}

function listenToTerms() {
  for (const type of ["mouseover", "focusin", "click"]) {
    document.addEventListener(type, followAttention);
  }
  document.addEventListener("focusout", hideTip);
  document.addEventListener("keydown", (event) => event.key === "Escape" && hideTip());
  document.addEventListener("click", (event) => {
    // A tap keeps the reader's place. Enter, which counts no clicks, goes on to the glossary.
    if (event.target.closest(".term") && event.detail > 0) event.preventDefault();
  });
}
