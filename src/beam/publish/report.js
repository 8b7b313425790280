"use strict";
// Everything here is optional: the report is complete without it. Names are only ever set as text.

function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function sortBy(table, heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const numeric = heading.style.textAlign === "right";
  const words = new Intl.Collator("en", { numeric: true });
  const rows = [...table.tBodies[0].rows].map((row) => {
    const text = row.cells[heading.cellIndex].textContent.trim();
    const value = numeric ? parseFloat(text.replace(/^(-?)Inf/, "$1Infinity")) : NaN;
    return { row, text, value };
  });
  // Cells without a number come last in either direction.
  rows.sort((a, b) =>
    isNaN(a.value) - isNaN(b.value) ||
    sign * (isNaN(a.value) ? words.compare(a.text, b.text) : a.value - b.value || 0));
  table.tBodies[0].append(...rows.map((each) => each.row));
}

function enhanceTable(block) {
  const table = block.querySelector(".scroll table");
  for (const heading of table.tHead.rows[0].cells) {
    heading.append(make("button", { type: "button" }, ...heading.childNodes));
    heading.onclick = () => sortBy(table, heading);
  }
  const rows = [...table.tBodies[0].rows];
  if (rows.length < 5) return;
  const filter = make("input", { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows" });
  const count = make("output", { className: "tools" });
  filter.oninput = () => {
    const wanted = filter.value.toLowerCase();
    for (const row of rows) {
      row.hidden = ![...row.cells].some((cell) => cell.textContent.toLowerCase().includes(wanted));
    }
    count.value = wanted ? ` ${rows.filter((row) => !row.hidden).length} of ${rows.length} rows` : "";
  };
  // A printed table has all its rows.
  addEventListener("beforeprint", () => { filter.value = ""; filter.oninput(); });
  block.prepend(filter, count);
}

function enhanceFigure(figure) {
  const image = figure.querySelector("img"), name = figure.dataset.name;
  const png = make("a", { download: `${name}.png`, href: "#" }, "PNG");
  png.onclick = () => {
    const dots = 300 / 96;
    const canvas = make("canvas", { width: image.naturalWidth * dots, height: image.naturalHeight * dots });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    png.href = canvas.toDataURL();
  };
  const svg = make("a", { download: `${name}.svg`, href: image.src }, "SVG");
  figure.append(make("p", { className: "tools" }, "Download: ", svg, png));
}

// The weighted mean of the parts that each tool has, and competition ranks, as beam computes them.
function rankTools(tools, weights) {
  const composites = tools.map(([, parts]) => {
    let sum = 0, total = 0;
    parts.forEach((part, j) => {
      if (part !== null) { sum += part * weights[j]; total += weights[j]; }
    });
    return sum / total;
  });
  return composites.map((composite, index) => ({
    index,
    composite,
    rank: isNaN(composite) ? Infinity : 1 + composites.filter((x) => x > composite + 1e-12).length,
  }));
}

function enhanceSliders(block) {
  const { names, weights, tools } = JSON.parse(block.dataset.sum);
  const form = block.querySelector("form"), reported = rankTools(tools, weights);
  const shares = names.map(() => make("output"));
  const inputs = weights.map((weight) =>
    make("input", { type: "range", min: 0, max: 1, step: "any", defaultValue: weight }));
  form.append(
    ...names.map((name, j) => make("label", {}, `${name}: `, shares[j], inputs[j])),
    make("button", { type: "reset" }, "Reset the weights"));

  function show(chosen) {
    const total = chosen.reduce((a, b) => a + b);
    chosen.forEach((weight, j) => {
      shares[j].defaultValue = total ? `${(100 * weight / total).toFixed(1)}%` : "0%";
    });
    const ranked = rankTools(tools, chosen).sort((a, b) => a.rank - b.rank || a.index - b.index);
    block.querySelector("tbody").replaceChildren(...ranked.map(({ index, composite, rank }) => {
      const [place, score] = isNaN(composite) ? ["–", "no score"] : [rank, composite.toFixed(4)];
      const texts = [place, tools[index][0], score, reported[index].rank];
      return make("tr", {}, ...texts.map((text) => make("td", {}, text)));
    }));
  }
  form.oninput = () => show(inputs.map((input) => input.valueAsNumber));
  form.onreset = () => show(weights);
  show(weights);
  block.hidden = false;
}

document.querySelectorAll(".table").forEach(enhanceTable);
document.querySelectorAll("figure").forEach(enhanceFigure);
document.querySelectorAll(".sliders").forEach(enhanceSliders);
addEventListener("beforeprint", () => document.querySelectorAll(".part").forEach(part => { part.open = true; }));
