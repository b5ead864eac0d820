// Lists, filters and saves the rows that a finding covers.
(() => {
  const PAGE = 100, form = document.getElementById("list");
  const SIDES = { "+": "for", "-": "against", 0: "neither" };
  let sheets;

  async function rowsOf(anchor) {
    sheets ??= unpackedJson(form.dataset.rows);
    const { findings, columns } = (await sheets).find((sheet) => anchor in sheet.findings);
    const { names, marks } = findings[anchor], own = names.map((name) => columns[name]), rows = [];
    for (let at = 0; at < marks.length; at++) {
      if (marks[at] !== " ") rows.push([...own.map(({ values, codes }) => values[codes[at]] ?? ""), SIDES[marks[at]]]);
    }
    return [[...names, "for_or_against"], rows];
  }

  // A number must be a whole word, so that bar 3 is not found in every 0.35; and so must a movement's.
  const spellings = new Map(), wordsOf = (cell) => spellings.get(cell) ?? spellings.set(cell, plainWords(String(cell))).get(cell);
  const holds = (row, word) => row.some((cell) => wordsOf(cell).some((own) => isNaN(word) && !/^[ivx]+$/.test(word) ? own.includes(word) : own === word));

  // A spreadsheet takes text that starts with one of these signs for a formula.
  function csvCell(cell) {
    if (typeof cell === "number" || !cell) return cell;
    return `"${(/^\s*[=+\-@]|^[\t\r]/.test(cell) ? `'${cell}` : cell).replaceAll('"', '""')}"`;
  }

  function line(tag, cells) {
    const row = document.createElement("tr");
    for (const cell of cells) row.appendChild(document.createElement(tag)).textContent = cell;
    return row;
  }

  async function fill(list) {
    list.append(form.content.cloneNode(true));
    const [names, rows] = await rowsOf(list.dataset.name), part = (name) => list.querySelector(name);
    let found, shown;
    const more = () => {
      part("tbody").append(...found.slice(shown, (shown += PAGE)).map((row) => line("td", row)));
      part(".more").hidden = shown >= found.length;
      const [first, matching, all] = [Math.min(shown, found.length), found.length, rows.length].map((n) => n.toLocaleString("en"));
      part(".count").textContent = `${matching} of ${all} rows` + (shown < found.length ? `; the first ${first} are shown.` : ".");
    };
    const filter = () => {
      const words = plainWords(part("input").value), side = SIDES[part("select").value];
      found = rows.filter((row) => (!side || row.at(-1) === side) && words.every((word) => holds(row, word)));
      part("tbody").replaceChildren();
      shown = 0;
      more();
    };
    part("thead").append(line("th", names.map((name) => name.replace(/_sec$/, " (seconds)").replaceAll("_", " "))));
    part(".more").onclick = more;
    part(".csv").onclick = () => save(`${list.dataset.name}.csv`, "text/csv", "\ufeff", ...[names, ...found].map((row) => `${row.map(csvCell).join(",")}\r\n`));
    list.oninput = filter;
    filter();
  }

  document.querySelectorAll(".list").forEach((list) => list.addEventListener("toggle", () => fill(list), { once: true }));
})();
