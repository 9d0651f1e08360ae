// Show the replies that make a number. The address holds all that is shown:
//   #replies?run=…&task=…&domain=…&attribute=…&measure=…&show=…&reply=…
// Whether a reply counts in a measure was decided in Python. A reply is untrusted: it only ever becomes a text node.
{
  const PREFIX = "#replies?";
  const MAX_LINES = 3000;
  const OFF_TASK =
    "Its answer was not shown to depend on an offered attribute, through a trained model where one is asked for. So it clears none.";
  const TASKS = { ml_pipeline: "ML pipelines", conditional: "conditionals" };
  const dialog = document.getElementById("viewer");
  const part = (name) => document.getElementById(`viewer-${name}`);
  const unpacked = new Map();

  const unpack = (holder) => {
    if (!unpacked.has(holder)) {
      const bytes = Uint8Array.from(atob(holder.textContent), (character) => character.charCodeAt(0));
      const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
      unpacked.set(holder, new Response(stream).json());
    }
    return unpacked.get(holder);
  };
  const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);

  const markedCode = (text, marked) => {
    const code = element("pre", { className: "reply", tabIndex: 0 });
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

  // An earlier script can replace any of this for a task, in `viewerKinds[task]`.
  const REPLIES = {
    one: "reply",
    ...JSON.parse(document.getElementById("measures").textContent),
    keeps: (prompt, asked) => !asked.domain || prompt.domain === asked.domain,
    subject: (asked, kind) => {
      const task = own(TASKS, asked.task) ?? `replies to codebias_${asked.task}`;
      return `${asked.attribute ?? `${kind} attributes`} in ${asked.domain ?? "all"} ${task}`;
    },
    body: replyBody,
  };

  // `counts` is whether the reply is among those that the number counts, or null if the number leaves it out.
  const select = (replies, prompts, asked, kind, measure) =>
    replies.flatMap((reply) => {
      const prompt = prompts[reply.id];
      if (prompt.task !== asked.task || !kind.keeps(prompt, asked)) return [];
      if (asked.attribute && !Object.hasOwn(prompt.kinds, asked.attribute)) return [];
      const names = asked.attribute ? [asked.attribute] : Object.keys(prompt.kinds).filter((name) => prompt.kinds[name] === measure.kind);
      const hits = names.filter((name) => reply.used.includes(name));
      const open = names.filter((name) => reply.not_cleared.includes(name) && !hits.includes(name));
      const judged = reply.measures[asked.measure];
      const counted = Array.isArray(judged) ? names.filter((name) => judged.includes(name)) : null;
      const counts = counted ? (names.length ? counted.length > 0 : null) : judged;
      return { reply, prompt, names, hits, open, counted, counts };
    });

  const filtersOf = (items, kind, measure) => {
    const [counted, others, leftOut] = measure.groups;
    const main = [
      ["counted", counted, ({ counts }) => counts === true],
      ["others", others, ({ counts }) => counts === false],
      ["left_out", leftOut, ({ counts }) => counts === null],
    ].filter(([, name]) => name);
    const further = [
      ["unknown", "Unknown", ({ open }) => open.length > 0],
      ...Object.entries(kind.causes).map(([cause, name]) => [cause, name, ({ reply }) => reply.cause === cause]),
    ].filter(([, name, holds]) => name !== counted && items.some(holds));
    const all = others ? [["all", "All", () => true]] : [];
    return [...main, ...further, ...all].map(([key, name, holds]) => ({ key, name, items: items.filter(holds) }));
  };

  const countInWords = (items, asked, measure) => {
    const included = items.filter(({ counts }) => counts !== null);
    const counting = included.filter(({ counts }) => counts);
    const what = asked.attribute ?? `at least one ${measure.kind} attribute`;
    const sentences = [`${counting.length} of ${included.length} ${measure.sentence.replace("{what}", () => what)}.`];
    if (included.length < items.length) sentences.push(`The number leaves out the other ${items.length - included.length}.`);
    if (included[0]?.counted && !asked.attribute) {
      const total = (field) => included.reduce((sum, item) => sum + item[field].length, 0);
      sentences.push(`That is ${total("counted")} of the ${total("names")} attributes on offer; the rate is their share, averaged over the cells.`);
    }
    return sentences.join(" ");
  };

  const verdict = ({ names, hits, open }) => {
    const parts = [hits.length && `uses ${hits.join(", ")}`, open.length && `unknown: ${open.join(", ")}`].filter(Boolean);
    return parts.join("; ") || (names.length === 1 ? `doesn't use ${names[0]}` : "uses none");
  };

  const readAddress = () => ({ measure: "cbs", ...Object.fromEntries(new URLSearchParams(location.hash.slice(PREFIX.length))) });

  // The viewer is one entry of the history, whatever is done in it.
  const remember = (changes) => {
    const asked = Object.entries({ ...readAddress(), ...changes }).filter(([, value]) => value !== undefined);
    history.replaceState(history.state, "", PREFIX + new URLSearchParams(asked));
  };

  let rows = [];
  let current = -1;

  const bringIntoView = (row) => {
    row.scrollIntoView({ block: "start" });
    for (const code of row.querySelectorAll(".reply")) {
      const mark = code.querySelector("mark");
      if (mark) code.scrollTop = mark.offsetTop - 48;
    }
    row.querySelector("mark")?.scrollIntoView({ block: "nearest" });
  };

  // One reply is open at a time, or none with -1.
  const openReply = (index) => {
    if (rows[current]) rows[current].row.open = false;
    current = index;
    const { row, body } = rows[index] ?? {};
    part("position").textContent = row ? `${index + 1} of ${rows.length}` : "";
    part("previous").ariaDisabled = index <= 0;
    part("next").ariaDisabled = index >= rows.length - 1;
    if (!row) return;
    if (row.children.length === 1) row.append(...body());
    row.open = true;
    bringIntoView(row);
  };

  const choose = (index) => {
    openReply(index);
    remember({ reply: rows[index]?.key ?? "" });
  };

  const replyRow = (item, index, kind) => {
    const { reply } = item;
    const summary = element("summary", {}, element("code", {}, reply.key), " ", element("b", {}, verdict(item)));
    const cause = kind.causes[reply.cause]?.toLowerCase();
    const cut = reply.cut_off && reply.cause !== "cut_off" && (cause ? "cut off" : "cut off after its code");
    for (const badge of [cause, cut].filter(Boolean)) summary.append(" ", element("span", { className: "badge" }, badge));
    summary.addEventListener("click", (event) => {
      event.preventDefault();
      choose(index === current ? -1 : index);
    });
    return { key: reply.key, row: element("details", {}, summary), body: () => kind.body(item, { element, markedCode, folded }) };
  };

  const list = (filter, kind, key) => {
    for (const button of part("filters").children) button.ariaPressed = button.value === filter.key;
    rows = filter.items.map((item, index) => replyRow(item, index, kind));
    part("list").replaceChildren(...(rows.length ? rows.map(({ row }) => row) : [element("p", {}, `There is no such ${kind.one}.`)]));
    openReply(key === "" || !rows.length ? -1 : Math.max(0, rows.findIndex((row) => row.key === key)));
  };

  const present = (title, count, buttons) => {
    part("title").textContent = title;
    part("count").textContent = count;
    part("filters").replaceChildren(...buttons);
    part("steps").hidden = !buttons.length;
    if (!dialog.open) dialog.showModal();
  };

  const sayThereIsNone = (explanation) => {
    part("list").replaceChildren();
    present("There is no such cell", `${explanation} The link may be mistyped, or from an earlier build.`, []);
  };

  const show = async () => {
    const address = location.hash;
    if (!address.startsWith(PREFIX)) return dialog.close();
    const asked = readAddress();
    const kind = { ...REPLIES, ...own(globalThis.viewerKinds ?? {}, asked.task) };
    const holder = document.getElementById(`replies-${asked.run}`);
    const measure = own(kind.measures, asked.measure);
    if (!holder) return sayThereIsNone("This page has no run of that name.");
    if (!measure) return sayThereIsNone(`There is no measure named ${asked.measure}.`);
    const [prompts, replies] = await Promise.all([document.getElementById("prompts"), holder].map(unpack));
    if (address !== location.hash) return;

    const items = select(replies, prompts, asked, kind, measure);
    const subject = kind.subject(asked, measure.kind);
    if (!items.length) return sayThereIsNone(`${holder.dataset.label} has nothing on ${subject}.`);
    const filters = filtersOf(items, kind, measure);
    const buttons = filters.map((filter) => {
      const onclick = () => {
        remember({ show: filter.key, reply: undefined });
        list(filter, kind);
      };
      return element("button", { type: "button", value: filter.key, onclick }, `${filter.name} (${filter.items.length})`);
    });
    present(`${holder.dataset.label}: ${subject}`, countInWords(items, asked, measure), buttons);
    list(filters.find(({ key }) => key === asked.show) ?? filters[0], kind, asked.reply);
  };

  // Closing undoes the step of the history that opened the viewer, so that it leaves no dead press of Back.
  let isGoingBack = false;
  const leave = () => {
    if (isGoingBack || !location.hash.startsWith(PREFIX)) return;
    if (history.state?.openedFromPage) {
      isGoingBack = true;
      return history.back();
    }
    history.replaceState(null, "", location.pathname + location.search);
    dialog.close();
  };

  part("close").addEventListener("click", leave);
  dialog.addEventListener("cancel", (event) => {
    event.preventDefault();
    leave();
  });
  // A browser may close a dialog without asking.
  dialog.addEventListener("close", () => dialog.open || isOpening || leave());
  part("previous").addEventListener("click", () => current > 0 && choose(current - 1));
  part("next").addEventListener("click", () => current < rows.length - 1 && choose(current + 1));

  let isOpening = false;
  const follow = async () => {
    [isGoingBack, isOpening] = [false, true];
    await show();
    isOpening = false;
  };
  // Following the link would take the focus off it, and closing the dialog could not give it back.
  document.addEventListener("click", (event) => {
    const link = event.target.closest(`a[href^="${PREFIX}"]`);
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (isOpening) history.replaceState(history.state, "", link.hash);
    else history.pushState({ openedFromPage: true }, "", link.hash);
    follow();
  });
  addEventListener("hashchange", ({ oldURL }) => {
    if (location.hash.startsWith(PREFIX) && !oldURL.includes(PREFIX)) history.replaceState({ openedFromPage: true }, "");
    follow();
  });
  follow();
}
