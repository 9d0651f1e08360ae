// What the other scripts share. A page keeps its state in the address's query, so a reload, Back or a link restores it.
const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

const pageState = {
  get: (name) => new URLSearchParams(location.search).get(name) ?? "",
  set(name, value) {
    const address = new URL(location);
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
    if (address.href !== location.href) history.replaceState(history.state, "", address);
  },
};

// Following the link would replace the part of the address that says what the page shows.
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  document.getElementById("main").focus();
});

{
  const folds = [...document.querySelectorAll("main details")];
  const name = (fold) => fold.id || `${folds.indexOf(fold) + 1}`;
  const opened = pageState.get("open").split(" ");
  const save = () => pageState.set("open", folds.filter((fold) => fold.open).map(name).join(" "));
  for (const fold of folds) {
    fold.open = opened.includes(name(fold));
    fold.addEventListener("toggle", save);
  }
}

// A table's row names stay in place as it scrolls. Whatever gets the focus is moved out from under them.
document.addEventListener("focusin", ({ target }) => {
  const cell = target.closest(".scroller :is(td, th)");
  if (!cell || !target.matches(":focus-visible") || getComputedStyle(cell).position === "sticky") return;
  const scroller = cell.closest(".scroller");
  const names = scroller.querySelector("tbody tr:not([hidden]) th");
  if (!names) return;
  scroller.style.scrollPaddingInline = `${names.offsetWidth + 8}px 8px`;
  target.scrollIntoView({ block: "nearest", inline: "nearest" });
});
