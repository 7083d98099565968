// The dots on the curve are radio buttons. They can be too close to aim at, so a pointer
// anywhere on the plot means the nearest one.

const DOTS = [...document.querySelectorAll("input.dot")];

function nearestDot({ clientX, clientY }) {
  const distances = DOTS.map((dot) => {
    const { x, y, width, height } = dot.getBoundingClientRect();
    return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
  });
  return DOTS[distances.indexOf(Math.min(...distances))];
}

function highlightDot(near) {
  for (const dot of DOTS) dot.classList.toggle("near", dot === near);
  byId("curve").title = near?.getAttribute("aria-label") ?? "";
}

function checkDot(id) {
  for (const dot of DOTS) dot.checked = dot.value === id;
}

function listenToCurve(choose) {
  const curve = byId("curve");
  curve.addEventListener("change", (event) => choose(event.target.value));
  curve.addEventListener("click", (event) => {
    if (!DOTS.includes(event.target)) nearestDot(event).click();
  });
  curve.addEventListener("pointermove", (event) => highlightDot(nearestDot(event)));
  curve.addEventListener("pointerleave", () => highlightDot(null));
}
