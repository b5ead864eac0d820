// Explains a term beside it, leaving the focus where it is; picks out a pianist's curves; and
// unfolds the statistics for print.
(() => {
  const GAP = 6, box = document.getElementById("explanation");
  let asked = null;

  function explain(term) {
    asked?.setAttribute("aria-expanded", false);
    asked = term === asked ? null : term;
    box.hidden = !asked;
    if (!asked) return;
    asked.setAttribute("aria-expanded", true);
    box.textContent = asked.title;
    box.style.left = 0;
    const { left, top, bottom } = asked.getBoundingClientRect(), fits = bottom + GAP + box.offsetHeight < innerHeight;
    box.style.left = `${Math.max(GAP, Math.min(left, document.documentElement.clientWidth - box.offsetWidth - GAP))}px`;
    box.style.top = `${scrollY + (fits ? bottom + GAP : top - GAP - box.offsetHeight)}px`;
  }

  document.addEventListener("click", ({ target }) => target === box || explain(target.closest(".term")));
  document.addEventListener("keydown", ({ key }) => ["Escape", "Tab"].includes(key) && explain(null));

  document.querySelectorAll(".curves select").forEach((choice) => choice.addEventListener("change", () => {
    const figure = choice.closest("figure");
    figure.querySelector("figcaption span").textContent = choice.value;
    for (const lines of figure.querySelectorAll(".lines")) {
      const before = lines.lastElementChild, line = lines.querySelector(`[data-player="${choice.selectedIndex}"]`);
      for (const name of line === before ? [] : ["stroke", "stroke-width"]) {
        line.setAttributeNode(before.removeAttributeNode(before.getAttributeNode(name)));
      }
      lines.append(line);
    }
  }));

  let unfolded = [];
  addEventListener("beforeprint", () => {
    unfolded = document.querySelectorAll(":is(.statistics, #glosses):not([open])");
    unfolded.forEach((part) => (part.open = true));
  });
  addEventListener("afterprint", () => unfolded.forEach((part) => (part.open = false)));
})();
