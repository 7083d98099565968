// The dots on a training curve are radio buttons. They are too small and close to aim at, so a
// pointer means the nearest one that is within reach of a fingertip.

const DOTS = [...document.querySelectorAll("input.dot")];
const REACH = 18;

function dotNear({ clientX, clientY, target }) {
  if (target.closest(".tick, .level span")) return undefined;
  const distances = DOTS.map((dot) => {
    const { x, y, width, height } = dot.getBoundingClientRect();
    return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
  });
  return DOTS[distances.indexOf(Math.min(REACH, ...distances))];
}

function highlightDot(near) {
  for (const dot of DOTS) dot.classList.toggle("near", dot === near);
  byId("curve").title = near?.getAttribute("aria-label") ?? "";
}

function checkDot(id) {
  for (const dot of DOTS) dot.checked = dot.value === id;
}

function listenToCurve(choose, reveal) {
  const curve = byId("curve");
  curve?.addEventListener("change", (event) => choose(event.target.value));
  curve?.addEventListener("click", (event) => {
    const dot = !DOTS.includes(event.target) && dotNear(event);
    if (!dot) return;
    dot.focus({ preventScroll: true });
    dot.click();
    reveal();
  });
  curve?.addEventListener("pointermove", (event) => highlightDot(dotNear(event)));
  curve?.addEventListener("pointerleave", () => highlightDot(null));
}
