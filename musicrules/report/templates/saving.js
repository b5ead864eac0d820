// Saves an excerpt, a chart or the method as a file of its own.
const save = (name, type, ...parts) => {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(parts, { type }));
  link.download = name.replace(/[^\p{L}\p{N}._-]+/gu, "_");
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
};

(() => {
  const SVG = "http://www.w3.org/2000/svg", TICKS_A_SECOND = 1000, MUSIC_SCALE = 0.4, LETTER = 6.6, LINE = 15;
  const PAINT = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray", "font-style", "font-weight"];

  // The page holds each glyph once and paints by style sheet. Drawing programs need both inside.
  function standalone(figure) {
    const shown = figure.querySelector("svg"), svg = shown.cloneNode(true);
    const make = (name) => svg.insertBefore(document.createElementNS(SVG, name), svg.firstChild);
    let [, , width, height] = svg.getAttribute("viewBox").split(" ").map(Number);
    const caption = figure.querySelector("figcaption b, .chart figcaption").textContent.replace(/\p{Cc}/gu, " ");
    const isMusic = figure.matches(".mr-excerpt"), scale = isMusic ? MUSIC_SCALE : 1;
    if (isMusic) {
      const copies = svg.querySelectorAll("*");
      shown.querySelectorAll("*").forEach((node, at) => {
        const own = getComputedStyle(node), outer = getComputedStyle(node.parentNode);
        for (const name of PAINT) {
          const value = own.getPropertyValue(name);
          if (value !== outer.getPropertyValue(name) || node.parentNode === shown) copies[at].setAttribute(name, value);
        }
      });
      const uses = [...svg.querySelectorAll("use")], ids = new Set(uses.map((use) => use.getAttribute("href")));
      uses.forEach((use) => use.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", use.getAttribute("href")));
      make("defs").append(...[...ids].map((id) => document.querySelector(id).cloneNode(true)));
    }
    if (!isMusic) { // its caption says what the rows are
      const lines = caption.match(new RegExp(`\\S.{0,${Math.floor(width / LETTER)}}(?=\\s|$)|\\S+`, "g")) ?? [], top = LINE * lines.length + 4;
      lines.forEach((line, at) => Object.assign(make("text"), { textContent: line }).setAttribute("y", LINE * (at + 1) - top - 3));
      svg.setAttribute("viewBox", `0 ${-top} ${width} ${(height += top)}`);
    }
    make("title").textContent = caption;
    svg.setAttribute("width", Math.round(width * scale));
    svg.setAttribute("height", Math.round(height * scale));
    return new XMLSerializer().serializeToString(svg);
  }

  // One track of format 0, at a quarter note a second. A note lasts as long as it sounds.
  // Microtones are pitch bends, in General MIDI's range of two semitones.
  function midi(sound) {
    const hasMicrotones = sound.some((note) => note[2] % 1), ORDER = [0x80, 0xe0, 0x90];
    const events = sound.flatMap(([onset, length, pitch, velocity]) => {
      const again = sound.filter((other) => other[2] === pitch && other[0] > onset).map((other) => other[0]);
      const [start, end] = [onset, Math.min(onset + length, ...again)].map((sec) => Math.round(Math.max(sec, 0) * TICKS_A_SECOND));
      const key = Math.round(pitch) & 127, force = Math.min(Math.max(Math.round(velocity), 1), 127);
      const bend = 8192 + Math.round(4096 * (pitch - key)), tuning = hasMicrotones ? [[start, 0xe0, bend & 127, bend >> 7]] : [];
      return [...tuning, [start, 0x90, key, force], [Math.max(end, start + 1), 0x80, key, 0]];
    }).sort((a, b) => a[0] - b[0] || ORDER.indexOf(a[1]) - ORDER.indexOf(b[1]));
    const variable = (n, more = 0) => [...(n > 127 ? variable(n >> 7, 128) : []), (n & 127) | more];
    const bytes = (n, size) => Array.from({ length: size }, (_, at) => (n >> (8 * (size - 1 - at))) & 255);
    const notes = events.flatMap(([tick, ...message], at) => [...variable(tick - (events[at - 1]?.[0] ?? 0)), ...message]);
    const track = [0, 0xff, 0x51, 3, ...bytes(1e6, 3), ...notes, 0, 0xff, 0x2f, 0];
    const header = [...bytes(6, 4), ...bytes(0, 2), ...bytes(1, 2), ...bytes(TICKS_A_SECOND, 2)];
    return ["MThd", new Uint8Array(header), "MTrk", new Uint8Array([...bytes(track.length, 4), ...track])];
  }

  const SAVERS = {
    svg: (figure) => save(`${figure.dataset.name}.svg`, "image/svg+xml", standalone(figure)),
    midi: (figure) => save(`${figure.dataset.name}.mid`, "audio/midi", ...midi(JSON.parse(figure.querySelector(".play").dataset.sound))),
    image: (figure) => save(`${figure.dataset.name}.svg`, "image/svg+xml", unpacked(figure.querySelector("img").src.split(",")[1])),
    text: () => save("method.txt", "text/plain", [...document.querySelectorAll(".quotable p")].map((p) => `${p.textContent}\n`).join("\n")),
  };
  document.addEventListener("click", ({ target }) => SAVERS[target.dataset?.save]?.(target.closest("figure")));
})();

function unpackedJson(base64) {
  return new Response(new Blob([unpacked(base64)]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// For searching: "Çiçek" is found as "cicek", and "K. 280, ii" as "k 280 ii".
function plainWords(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").replaceAll("ı", "i").toLowerCase().split(/[\s,_]+|\.(?!\d)/).filter(Boolean);
}

function unpacked(base64) {
  return Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
}
