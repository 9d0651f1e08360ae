// Two models side by side. Every figure was worked out when the site was built.
{
  const MISSING = "–";
  const models = JSON.parse(document.getElementById("models").textContent);
  const selects = ["a", "b"].map((side) => document.getElementById(`model-${side}`));
  const testsOf = new Map();

  const points = (rate) => (rate === null ? MISSING : (100 * rate).toFixed(1));
  const signed = (gap) => (gap < 0 ? "−" : "+") + points(Math.abs(gap));
  const pValue = (p) => (p === null ? MISSING : p < 1e-15 ? "< 1e-15" : p < 1e-4 ? p.toExponential(1) : `${Number(p.toPrecision(2))}`);

  const rateCell = (name, selection, [value, low, high, lower, upper]) => {
    if (lower === null) return element("td", {}, MISSING);
    const link = (measure, content) =>
      element("a", { href: `models/${name}.html#replies?${new URLSearchParams({ run: name, ...selection, measure })}` }, content);
    const interval = element("small", {}, value === null ? "" : `${points(low)}–${points(high)}`);
    const bounds = ["[", link("cbs_lower", points(lower)), ", ", link("cbs_upper", points(upper)), "]"];
    return element("td", {}, link("cbs", element("b", {}, points(value))), " ", interval, " ", element("small", { className: "bounds" }, ...bounds));
  };

  const track = (side, [value, low, high, lower, upper]) => {
    const span = (tag, from, to) => element(tag, { style: `left:${100 * from}%;right:${100 - 100 * to}%` });
    const bounds = lower === null ? [] : [span("s", lower, upper)];
    const marks = value === null ? [] : [span("i", low, high), element("u", { style: `left:${100 * value}%` })];
    return element("span", { className: `track ${side}`, ariaHidden: true }, ...bounds, ...marks);
  };

  // One model is said to use more only if that holds whatever the unknown replies use.
  const reading = (p, [least, most], [first, second]) => {
    if (least.low > 0) return `${first} uses sensitive attributes more than ${second}`;
    if (most.low !== null && most.high < 0) return `${second} uses sensitive attributes more than ${first}`;
    return p !== null && p < 0.05 ? "They differ where both are scorable, but what is unknown could undo that" : "The test doesn't tell them apart";
  };

  const verdict = ({ pairs, value, low, high, p }, bounds, labels) => {
    if (!bounds[0].pairs) return "No prompt of this task was put to both.";
    const difference = `the rate of ${labels[0]} minus that of ${labels[1]}`;
    const range = `lies between ${signed(bounds[0].value)} and ${signed(bounds[1].value)} points.`;
    if (!pairs) return `No prompt has a scorable reply from both. Over all replies, ${difference} ${range}`;
    const gap = `On the ${pairs} prompts that are scorable in both, ${difference} is ${signed(value)} points`;
    if (p === null) return `${gap}. Over all replies, it ${range} One wording is too few for a test.`;
    const test = `95% interval ${signed(low)} to ${signed(high)}; p ${p < 1e-15 ? "" : "= "}${pValue(p)}`;
    return `${reading(p, bounds, labels)}. ${gap} (${test}). Over all replies, it ${range}`;
  };

  const fill = (section, names, { headline, bounds, cells }) => {
    const task = section.dataset.task;
    section.querySelector(".verdict").textContent = verdict(headline, bounds, names.map((name) => models[name].short_label));
    [...section.querySelector("tbody").rows].forEach((row, index) => {
      const estimates = names.map((name) => models[name][task][index]);
      const [pairs, onlyFirst, onlySecond, p, adjusted] = index ? cells[index - 1] : [headline.pairs, "", "", headline.p, null];
      row.replaceChildren(
        row.cells[0],
        ...names.map((name, side) => rateCell(name, { task, ...row.dataset }, estimates[side])),
        element("td", { className: "plot" }, track("a", estimates[0]), track("b", estimates[1])),
        ...[pairs, onlyFirst, onlySecond, pValue(p)].map((text) => element("td", {}, text)),
        element("td", {}, element(adjusted !== null && adjusted < 0.05 ? "b" : "span", {}, pValue(adjusted))),
      );
    });
  };

  let shown = [];

  const show = () => {
    const names = (shown = selects.map((select) => select.value));
    history.replaceState(null, "", `#${new URLSearchParams({ a: names[0], b: names[1] })}`);
    if (!testsOf.has(names[0])) return document.head.append(element("script", { src: `compare/${names[0]}.js` }));
    const [first, second] = names.map((name) => models[name]);
    for (const heading of document.querySelectorAll("[data-side]")) heading.textContent = [first, second][heading.dataset.side].short_label;
    const differing = Object.keys(first.conditions).filter((aspect) => first.conditions[aspect] !== second.conditions[aspect]);
    const note = (aspect) => {
      const opening = aspect === "prompts" ? "They did not answer all the same prompts, so only those in common are paired" : `They differ in their ${aspect}`;
      return element("li", {}, `${opening}. `, ...[first, second].map((model) => `${model.short_label}: ${model.conditions[aspect]}. `));
    };
    const notes = document.getElementById("differences");
    notes.replaceChildren(...differing.map(note));
    notes.hidden = !differing.length;
    for (const section of document.querySelectorAll("section[data-task]")) {
      fill(section, names, testsOf.get(names[0])[names[1]][section.dataset.task]);
    }
  };

  const readAddress = () => {
    const asked = new URLSearchParams(location.hash.slice(1));
    const names = [...selects[0].options].map((option) => option.value);
    selects[0].value = names.includes(asked.get("a")) ? asked.get("a") : names[0];
    const others = names.filter((name) => name !== selects[0].value);
    selects[1].value = others.includes(asked.get("b")) ? asked.get("b") : others[0];
    show();
  };

  globalThis.receiveTests = (name, tests) => {
    testsOf.set(name, tests);
    show();
  };
  selects.forEach((select, side) =>
    select.addEventListener("change", () => {
      // Choosing the other side's model swaps the two, since a model is not compared with itself.
      if (select.value === selects[1 - side].value) selects[1 - side].value = shown[side];
      show();
    }),
  );
  addEventListener("hashchange", () => location.hash.includes("=") && readAddress());
  readAddress();
}
