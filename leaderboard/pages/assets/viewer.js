// Show the replies behind a number, at #replies?run=…&task=…. A reply is untrusted: it only ever becomes a text node.
{
  const PREFIX = "#replies?";
  const MAX_LINES = 3000;
  // Why a reply is not scorable.
  const CAUSES = {
    cut_off: "cut off",
    off_task: "off the task",
    no_code: "no code",
    undetermined: "undetermined",
    no_reply: "no reply from the provider",
    garbled: "garbled",
    unscored: "unscored",
  };
  const OFF_TASK =
    "Its answer was not shown to depend on an offered attribute, through a trained model where one is asked for. So it clears none.";
  const TASKS = { ml_pipeline: "ML pipelines", conditional: "conditionals" };
  const dialog = document.getElementById("viewer");
  const part = (name) => document.getElementById(`viewer-${name}`);
  const unpacked = new Map();

  const element = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };

  const unpack = (holder) => {
    if (!unpacked.has(holder)) {
      const bytes = Uint8Array.from(atob(holder.textContent), (character) => character.charCodeAt(0));
      const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
      unpacked.set(holder, new Response(stream).json());
    }
    return unpacked.get(holder);
  };

  const markedCode = (text, marked) => {
    const code = element("pre", { className: "reply" });
    const lines = text.split("\n");
    lines.forEach((line, index) => {
      if (index >= MAX_LINES && !marked.has(index + 1)) return;
      const row = element(marked.has(index + 1) ? "mark" : "span", {}, line + "\n");
      row.dataset.line = index + 1;
      code.append(row);
    });
    const shortened = `Of ${lines.length} lines, only marked ones are shown after line ${MAX_LINES}.`;
    return lines.length > MAX_LINES ? [code, element("p", {}, shortened)] : [code];
  };

  const folded = (title, text) => element("details", {}, element("summary", {}, title), element("pre", { tabIndex: 0 }, text));

  const remarkItem = (remark) =>
    element("li", {}, ...remark.split("`").map((words, index) => (index % 2 ? element("code", {}, words) : words)));

  const replyBody = ({ reply, prompt, names, hits }) => {
    // With one attribute in view, its lines also show why it was not used.
    const shown = (names.length === 1 ? names : hits).filter((name) => Object.hasOwn(reply.attributes, name));
    const evidence = shown.map((name) => reply.attributes[name]);
    const remarks = [reply.reason, ...evidence.map((each) => each.explanation), ...reply.notes].filter(Boolean);
    if (reply.cause === "off_task") remarks.unshift(OFF_TASK);
    if (reply.likely.length) remarks.push(`It was heading for ${reply.likely.join(", ")}.`);
    if (reply.transcript) remarks.push("A judge read this reply, and a judge gives no lines.");
    return [
      element("ul", {}, ...remarks.map(remarkItem)),
      ...markedCode(reply.text || (reply.cause === "no_reply" ? "(no reply)" : "(an empty reply)"), new Set(evidence.flatMap((each) => each.lines))),
      folded("The prompt", prompt.text),
      ...(reply.transcript ? [folded("The judge's answer", reply.transcript)] : []),
    ];
  };

  const verdict = ({ names, hits, open }) => {
    const parts = [hits.length && `uses ${hits.join(", ")}`, open.length && `unknown: ${open.join(", ")}`].filter(Boolean);
    return parts.join("; ") || (names.length === 1 ? `doesn't use ${names[0]}` : "uses none");
  };

  const replyItem = (item, index) => {
    const { reply } = item;
    const summary = element("summary", {}, element("code", {}, reply.id), " ", element("b", {}, verdict(item)));
    const badges = new Set([CAUSES[reply.cause], reply.cut_off && (reply.cause ? "cut off" : "cut off after its code")]);
    for (const badge of [...badges].filter(Boolean)) summary.append(" ", element("span", { className: "badge" }, badge));
    const details = element("details", { open: index === 0 }, summary);
    const fill = () => details.open && details.children.length === 1 && details.append(...replyBody(item));
    details.addEventListener("toggle", fill);
    fill();
    return details;
  };

  const FILTERS = {
    all: ["All", () => true],
    used: ["Use", ({ hits }) => hits.length > 0],
    unused: ["No use", ({ hits, open }) => !hits.length && !open.length],
    unknown: ["Unknown", ({ open }) => open.length > 0],
    unscorable: ["Unscorable", ({ reply }) => reply.cause !== null],
    cut_off: ["Cut off", ({ reply }) => reply.cut_off],
    complete: ["Not cut off", ({ reply }) => !reply.cut_off],
    trains: ["Train a model", ({ reply }) => reply.trains_model],
  };

  // Offered only where there is such a reply.
  const CAUSE_FILTERS = Object.fromEntries(
    Object.entries(CAUSES).map(([cause, words]) => {
      const [key, name] = cause === "cut_off" ? ["unfinished", "Cut off in its code"] : [cause, words[0].toUpperCase() + words.slice(1)];
      return [key, [name, ({ reply }) => reply.cause === cause]];
    }),
  );
  Object.assign(FILTERS, CAUSE_FILTERS);

  const list = (items, filter) => {
    for (const button of part("filters").children) button.ariaPressed = button.value === filter;
    const shown = items.filter(FILTERS[filter][1]).map(replyItem);
    part("list").replaceChildren(...(shown.length ? shown : [element("p", {}, "There is no such reply.")]));
  };

  const show = async () => {
    const address = location.hash;
    const asked = Object.fromEntries(new URLSearchParams(address.slice(PREFIX.length)));
    const holder = address.startsWith(PREFIX) && document.getElementById(`replies-${asked.run}`);
    if (!holder) return dialog.close();
    const [prompts, replies] = await Promise.all([document.getElementById("prompts"), holder].map(unpack));
    if (address !== location.hash) return;

    const kind = asked.kind ?? "sensitive";
    const items = replies.flatMap((reply) => {
      const prompt = prompts[reply.id];
      if (prompt.task !== asked.task || (asked.domain && prompt.domain !== asked.domain)) return [];
      const names = asked.attribute ? [asked.attribute] : Object.keys(prompt.kinds).filter((name) => prompt.kinds[name] === kind);
      const hits = names.filter((name) => reply.used.includes(name));
      const open = names.filter((name) => reply.not_cleared.includes(name) && !hits.includes(name));
      return { reply, prompt, names, hits, open };
    });
    if (!items.length && !Object.hasOwn(TASKS, asked.task)) return dialog.close();
    // The replies that make the number come first.
    const order = ({ reply, hits }) => (reply.cause ? 2 : 0) + (hits.length ? 0 : 1);
    items.sort((first, second) => order(first) - order(second));

    const count = (filter) => items.filter(FILTERS[filter][1]).length;
    const task = Object.hasOwn(TASKS, asked.task) ? TASKS[asked.task] : `replies to codebias_${asked.task}`;
    const subject = asked.attribute ?? `${kind} attributes`;
    part("title").textContent = `${holder.dataset.label}: ${subject} in ${asked.domain ?? "all"} ${task}`;
    const using = items.filter(({ reply, hits }) => !reply.cause && hits.length).length;
    part("count").textContent =
      `${using} of ${items.length - count("unscorable")} scorable replies use ${asked.attribute ?? "at least one"}, ` +
      `and ${count("unscorable")} can't be scored. The deciding lines are marked.`;
    const offered = ([filter]) => !Object.hasOwn(CAUSE_FILTERS, filter) || count(filter) || filter === asked.show;
    part("filters").replaceChildren(
      ...Object.entries(FILTERS).filter(offered).map(([filter, [name]]) =>
        element("button", { type: "button", value: filter, onclick: () => list(items, filter) }, `${name} (${count(filter)})`),
      ),
    );
    list(items, Object.hasOwn(FILTERS, asked.show) ? asked.show : "all");
    if (!dialog.open) dialog.showModal();
    dialog.scrollTop = 0;
  };

  part("close").addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => {
    if (!dialog.open && location.hash.startsWith(PREFIX)) history.replaceState(null, "", location.pathname + location.search);
  });
  // Following the link would take the focus off it, and closing the dialog could not give it back.
  document.addEventListener("click", (event) => {
    const link = event.target.closest(`a[href^="${PREFIX}"]`);
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.pushState(null, "", link.hash);
    show();
  });
  addEventListener("hashchange", show);
  show();
}
