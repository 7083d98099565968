// Keeps the game in view, and keeps a press from landing where it wasn't aimed.

const DOUBLE_PRESS = { milliseconds: 500, pixels: 24 };

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

// On a wide screen the game never leaves the view. On a narrow one it is brought back.
function revealGame() {
  const { top, bottom } = byId("play").getBoundingClientRect();
  const withTitle = byId("stage").offsetHeight > 0; // not where a class's table comes between them
  if (top < 0 || bottom > innerHeight + 1) byId(withTitle ? "stage" : "play").scrollIntoView();
}

// When a press moves its own control away, the second half of a double press is dropped.
function ignoreStrayPresses() {
  let [last, byTouch] = [null, false];
  const onClick = (event) => {
    if (event.detail === 0) return;
    const { clientX: x, clientY: y, timeStamp: time } = event;
    const control = event.target.closest("a, button, label, tr") ?? event.target;
    // A mouse counts its clicks. Not every phone counts taps.
    const again = last && (event.detail > 1 || byTouch) && time - last.time < DOUBLE_PRESS.milliseconds
      && Math.hypot(x - last.x, y - last.y) < DOUBLE_PRESS.pixels;
    const place = (target) => JSON.stringify(target.getBoundingClientRect());
    if (again && control !== last.control && place(last.control) !== last.place) swallow(event);
    else last = { x, y, time, control, place: place(control) };
  };
  document.addEventListener("pointerdown", (event) => (byTouch = event.pointerType !== "mouse"), true);
  document.addEventListener("click", onClick, true);
}
