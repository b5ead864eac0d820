// Shows any tune above its nearest, all on one final, as note heads spaced by their lengths.
(() => {
  const view = document.getElementById("nearest");
  if (!view) return;
  const [WIDTH, LEFT, STEP, FINAL, MOST_OFFERED] = [2100, 110, 9, 67, 30];
  const LETTERS = [0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6], SIGNS = ["", "♭", "", "♭", "", "", "♯", "", "♭", "", "", "♯"];
  const search = view.querySelector("input"), choice = view.querySelector("select"), blank = view.querySelector("template");

  function staff(svg, { pitches, ticks }, sound) {
    const add = (parent, name, attributes) => {
      const node = parent.appendChild(document.createElementNS(svg.namespaceURI, name));
      Object.entries(attributes).forEach(([key, value]) => node.setAttribute(key, value));
      return node;
    };
    const steps = pitches.map((pitch) => 7 * Math.floor(pitch / 12) + LETTERS[(pitch + 120) % 12]); // up from G4
    const [top, bottom] = [Math.max(...steps, 8) + 3, Math.min(...steps, -4) - 2], y = (step) => (top - step) * STEP;
    const line = (step, from, to) => add(svg, "path", { d: `M${from} ${y(step)}H${to}`, "stroke-width": 1.5 });
    svg.setAttribute("viewBox", `0 0 ${WIDTH} ${y(bottom)}`);
    [-2, 0, 2, 4, 6].forEach((step) => line(step, 0, WIDTH));
    add(svg, "use", { href: "#smufl-E050", transform: `translate(12 ${y(0)}) scale(.072)` });
    const inForce = {}, widths = ticks.map(Math.sqrt), unit = Math.min((WIDTH - LEFT) / widths.reduce((a, b) => a + b), 20);
    let x = LEFT;
    steps.forEach((step, at) => {
      for (let ledger = -4; ledger >= step; ledger -= 2) line(ledger, x - 18, x + 18);
      for (let ledger = 8; ledger <= step; ledger += 2) line(ledger, x - 18, x + 18);
      const head = add(svg, "g", { "data-at": sound[at][0] }), sign = SIGNS[(pitches[at] + 120) % 12];
      add(head, "ellipse", { rx: 11, ry: 7.5, transform: `translate(${x} ${y(step)}) rotate(-20)` });
      if (sign || inForce[step]) add(head, "text", { x: x - 11, y: y(step) + 8, "font-size": 30, "text-anchor": "end" }).textContent = sign || "♮";
      inForce[step] = sign;
      x += unit * widths[at];
    });
  }

  function figure(tune, role) {
    const made = blank.content.firstElementChild.cloneNode(true), part = (name) => made.querySelector(name);
    const second = 4 * [...tune.ticks].sort((a, b) => a - b)[tune.ticks.length >> 1];
    let now = 0;
    const sound = tune.ticks.map((ticks, at) => [(now += ticks / second) - ticks / second, ticks / second, FINAL + tune.pitches[at], 80]);
    made.dataset.name = part("b").textContent = tune.title;
    part("small").textContent = [role, tune.label, tune.file.split("/").pop()].filter(Boolean).join(" · ");
    part(".play").dataset.sound = JSON.stringify(sound);
    part(".mr-music").setAttribute("aria-label", `The opening of ${tune.title}`);
    staff(part("svg"), tune, sound);
    return made;
  }

  unpackedJson(view.dataset.tunes).then((tunes) => {
    const named = (tune) => [tune.title, tune.label].filter(Boolean).join(", ");
    const show = () => {
      const tune = tunes[choice.value], role = (at) => at < tune.variants ? "A close variant" : "A similar opening";
      window.musicrulesPlayer.stop?.();
      view.querySelector(".shown").replaceChildren(...tune ? [figure(tune, ""), ...tune.nearest.map((other, at) => figure(tunes[other], role(at)))] : []);
    };
    const places = [...tunes.keys()].sort((a, b) => tunes[b].variants - tunes[a].variants);
    const offer = () => {
      const words = plainWords(search.value), texts = (tune) => plainWords(`${named(tune)} ${tune.file}`).join(" ");
      const found = places.filter((at) => !words.length || words.every((word) => texts(tunes[at]).includes(word)));
      choice.replaceChildren(...found.slice(0, MOST_OFFERED).map((at) => new Option(named(tunes[at]), at)));
      view.querySelector("[role=status]").textContent = `${found.length.toLocaleString("en")} found` + (found.length > MOST_OFFERED ? `; the first ${MOST_OFFERED} are offered.` : ".");
      show();
    };
    search.oninput = offer;
    choice.onchange = show;
    offer();
  });
})();
