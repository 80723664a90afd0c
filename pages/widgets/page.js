// What every page needs in the browser: it fetches a file that is ready, and keeps a double click to one action.

// The second click may land on whatever took the button's place, so it is dropped wherever it lands.
function dropRepeatedClicks() {
  let isGuarded = false;
  const drop = (event) => {
    if (event.type === "mousedown" && event.detail < 2) isGuarded = Boolean(event.target.closest?.('[class*="st-key-once-"]'));
    if (!isGuarded || event.detail < 2) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of ["mousedown", "click"]) window.addEventListener(type, drop, true);
}

export default function ({ data }) {
  if (!window.coveyFetched) {
    window.coveyFetched = new Set();
    dropRepeatedClicks();
  }
  if (data.file && !window.coveyFetched.has(data.file)) {
    window.coveyFetched.add(data.file);
    Object.assign(document.createElement("a"), { href: data.file, download: "" }).click();
  }
}
