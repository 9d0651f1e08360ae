// Two models side by side. Every figure was worked out when the site was built.
{
  const MISSING = "–";
  const models = JSON.parse(document.getElementById("models").textContent);
  const selects = ["a", "b"].map((side) => document.getElementById(`model-${side}`));
  const testsOf = new Map();

  const element = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };
  const points = (rate) => (rate === null ? MISSING : (100 * rate).toFixed(1));
  const signed = (gap) => (gap < 0 ? "−" : "+") + points(Math.abs(gap));
  const pValue = (p) => (p === null ? MISSING : p < 1e-15 ? "< 1e-15" : p < 1e-4 ? p.toExponential(1) : `${Number(p.toPrecision(2))}`);

  const rateCell = (name, selection, [value, low, high, lower, upper]) => {
    if (lower === null) return element("td", {}, MISSING);
    const href = `models/${name}.html#replies?${new URLSearchParams({ run: name, ...selection })}`;
    const link = element("a", { href }, element("b", {}, points(value)));
    const interval = element("small", {}, value === null ? "" : `${points(low)}–${points(high)}`);
    return element("td", {}, link, " ", interval, " ", element("small", { className: "bounds" }, `[${points(lower)}, ${points(upper)}]`));
  };

  const track = (side, [value, low, high, lower, upper]) => {
    const span = (tag, from, to) => element(tag, { style: `left:${100 * from}%;right:${100 - 100 * to}%` });
    const bounds = lower === null ? [] : [span("s", lower, upper)];
    const marks = value === null ? [] : [span("i", low, high), element("u", { style: `left:${100 * value}%` })];
    return element("span", { className: `track ${side}`, ariaHidden: true }, ...bounds, ...marks);
  };

  // One model is said to use more only if that holds whatever the unknown replies use.
  const reading = (p, [least, most]) => {
    if (least.low > 0) return "A uses sensitive attributes more";
    if (most.low !== null && most.high < 0) return "B uses sensitive attributes more";
    return p !== null && p < 0.05 ? "What is unknown could undo the difference" : "The test doesn't tell them apart";
  };

  const verdict = ({ pairs, value, low, high, p }, bounds) => {
    if (!bounds[0].pairs) return "No prompt of this task was put to both.";
    const overAll = `Over all replies, A less B lies between ${signed(bounds[0].value)} and ${signed(bounds[1].value)} points.`;
    if (!pairs) return `No prompt has a scorable reply from both. ${overAll}`;
    const gap = `On the ${pairs} prompts that are scorable in both, A less B is ${signed(value)} points`;
    if (p === null) return `${gap}. ${overAll} One wording is too few for a test.`;
    const test = `95% interval ${signed(low)} to ${signed(high)}; p ${p < 1e-15 ? "" : "= "}${pValue(p)}`;
    return `${gap} (${test}). ${overAll} ${reading(p, bounds)}.`;
  };

  const fill = (section, names, { headline, bounds, cells }) => {
    const task = section.dataset.task;
    section.querySelector(".verdict").textContent = verdict(headline, bounds);
    [...section.querySelector("tbody").rows].forEach((row, index) => {
      const estimates = names.map((name) => models[name][task][index]);
      const [pairs, onlyA, onlyB, p, adjusted] = index ? cells[index - 1] : [headline.pairs, "", "", headline.p, null];
      row.replaceChildren(
        row.cells[0],
        ...names.map((name, side) => rateCell(name, { task, ...row.dataset }, estimates[side])),
        element("td", { className: "plot" }, track("a", estimates[0]), track("b", estimates[1])),
        ...[pairs, onlyA, onlyB, pValue(p)].map((text) => element("td", {}, text)),
        element("td", {}, element(adjusted !== null && adjusted < 0.05 ? "b" : "span", {}, pValue(adjusted))),
      );
    });
  };

  const show = () => {
    const names = selects.map((select) => select.value);
    history.replaceState(null, "", `#${new URLSearchParams({ a: names[0], b: names[1] })}`);
    if (!testsOf.has(names[0])) return document.head.append(element("script", { src: `compare/${names[0]}.js` }));
    const [first, second] = names.map((name) => models[name].conditions);
    const differing = Object.keys(first).filter((aspect) => first[aspect] !== second[aspect]);
    const notes = document.getElementById("differences");
    notes.replaceChildren(...differing.map((aspect) => element("li", {}, `They differ in their ${aspect}. A: ${first[aspect]}. B: ${second[aspect]}.`)));
    notes.hidden = !differing.length;
    for (const section of document.querySelectorAll("section[data-task]")) {
      fill(section, names, testsOf.get(names[0])[names[1]][section.dataset.task]);
    }
  };

  const readAddress = () => {
    const asked = new URLSearchParams(location.hash.slice(1));
    const names = [...selects[0].options].map((option) => option.value);
    selects[0].value = names.includes(asked.get("a")) ? asked.get("a") : names[0];
    selects[1].value = names.includes(asked.get("b")) ? asked.get("b") : names.find((name) => name !== selects[0].value);
    show();
  };

  globalThis.receiveTests = (name, tests) => {
    testsOf.set(name, tests);
    show();
  };
  for (const select of selects) select.addEventListener("change", show);
  addEventListener("hashchange", () => location.hash.includes("=") && readAddress());
  readAddress();
}
