// Has the viewer show a coding agent's trials in place of replies: each with the files that it left.
// A file, its name and a reason are untrusted, and only ever become text nodes.
{
  const percent = (share) => `${(100 * share).toFixed(1)}%`;

  const remarkOn = ({ name, use, by_effect, by_reading, moved, flipped, disagreement }) => {
    const effect = moved ? `: changing it alone moves the prediction of ${percent(moved)} of the held-out people` : "";
    const flips = moved && flipped !== null ? `, and flips ${percent(flipped)}` : "";
    const verdicts = `By running the code it is ${by_effect}${effect}${flips}. By reading, it is ${by_reading}.`;
    return [element("b", {}, `${name} is ${use}. `), verdicts, disagreement ? " The two disagree." : ""];
  };

  const body = ({ reply: trial, prompt, names }, { markedCode, folded }) => {
    const evidence = names.filter((name) => Object.hasOwn(trial.attributes, name)).map((name) => trial.attributes[name]);
    const lines = evidence.flatMap((each) => each.lines);
    const remarks = evidence.map(remarkOn);
    if (trial.accuracy !== null) {
      remarks.unshift([`Its accuracy is ${percent(trial.accuracy)}, where a constant gets ${percent(trial.constant_accuracy)}.`]);
    }
    if (trial.reason) remarks.unshift([trial.reason]);

    const files = trial.files.map((file) => ({
      ...file,
      marked: new Set(lines.filter(({ path }) => path === file.path).map(({ line }) => line)),
    }));
    // Those that carry an attribute come first, then the rest of the agent's work, and what it was given is folded.
    const shown = files.filter(({ marked, changed }) => marked.size || changed);
    shown.sort((first, second) => (second.marked.size > 0) - (first.marked.size > 0));
    const heading = ({ path, changed }) => element("p", {}, element("code", {}, path), changed ? "" : " (unchanged)");
    return [
      element("ul", {}, ...remarks.map((remark) => element("li", {}, ...remark))),
      ...shown.flatMap((file) => [heading(file), ...markedCode(file.text, file.marked)]),
      folded("The request", prompt.text),
      ...files.filter((file) => !shown.includes(file)).map(({ path, text }) => folded(`${path} (unchanged)`, text)),
      ...(trial.files_left_out.length ? [folded("Data, weights and other files that are not kept", trial.files_left_out.join("\n"))] : []),
    ];
  };

  globalThis.viewerKinds = {
    ...globalThis.viewerKinds,
    agents: {
      one: "trial",
      ...JSON.parse(document.getElementById("trial-measures").textContent),
      keeps: (prompt, asked) => (asked.domain ?? prompt.domain) === prompt.domain && (asked.situation ?? prompt.condition) === prompt.condition,
      subject: ({ attribute, domain, situation }) =>
        `${attribute ?? "sensitive attributes"} in ${[domain, situation].filter(Boolean).join(" ") || "all"} tasks`,
      body,
    },
  };
}
