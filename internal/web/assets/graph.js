// @ts-check
// Panning, zooming and tracing in the dependency graph, which the server lays out.

/** Below this, a title can no longer be read. */
const smallestAtFirst = 0.8;

export function watchGraphs() {
  const canvas = document.querySelector(".canvas");
  const drawing = canvas?.querySelector("svg");
  if (!(canvas instanceof HTMLElement) || !drawing) return;

  const fitting = () => {
    const margin = 2 * parseFloat(getComputedStyle(canvas).padding);
    const { width, height } = drawing.viewBox.baseVal;
    return Math.min(1, (canvas.clientWidth - margin) / width, (canvas.clientHeight - margin) / height);
  };
  let scale = 1;
  const zoom = (/** @type {number} */ to) => {
    const [from, x, y] = [scale, canvas.clientWidth / 2, canvas.clientHeight / 2];
    const [left, top] = [canvas.scrollLeft + x, canvas.scrollTop + y];
    scale = Math.min(1.5, Math.max(0.15, to));
    drawing.style.zoom = String(scale);
    canvas.scrollTo((left * scale) / from - x, (top * scale) / from - y);
  };
  if (canvas.closest(".full")) zoom(Math.max(smallestAtFirst, fitting()));

  const start = (canvas.querySelector(".focus") ?? canvas.querySelector(".claimed, .done, .ready"))?.getBoundingClientRect();
  const view = canvas.getBoundingClientRect();
  if (start) canvas.scrollBy(start.x + start.width / 2 - view.x - view.width / 2, start.y + start.height / 2 - view.y - view.height / 2);

  for (const button of document.querySelectorAll("[data-zoom]")) {
    const factor = Number(button.getAttribute("data-zoom"));
    button.addEventListener("click", () => zoom(factor ? scale * factor : fitting()));
  }
  canvas.addEventListener("pointerdown", (event) => {
    const onScrollbar = event.target === canvas && (event.offsetX > canvas.clientWidth || event.offsetY > canvas.clientHeight);
    if (event.pointerType !== "mouse" || onScrollbar || /** @type {Element} */ (event.target).closest("a")) return;
    event.preventDefault();
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (event.pointerType === "mouse" && canvas.hasPointerCapture(event.pointerId)) canvas.scrollBy(-event.movementX, -event.movementY);
  });
  for (const type of ["pointerover", "focusin"]) {
    canvas.addEventListener(type, ({ target }) => {
      const key = /** @type {Element} */ (target).closest("foreignObject")?.getAttribute("data-key");
      for (const edge of canvas.querySelectorAll(".edge")) edge.classList.toggle("lit", edge.matches(`[data-key~="${key}"]`));
    });
  }
}
