const BASIC = "000 c33 3a3 cb3 47d b5b 3bb ccc 777 f66 6e6 fe6 7af f8f 6ee fff".split(" ");

/** The xterm palette. @param {Colour | undefined} colour @returns {string} */
function css(colour) {
  if (colour === undefined) return "";
  if (typeof colour !== "number") return `rgb(${colour.join(" ")})`;
  if (colour < 16) return `#${BASIC[colour]}`;
  const grey = 8 + (colour - 232) * 10;
  const level = (/** @type {number} */ unit) => [0, 95, 135, 175, 215, 255][Math.floor((colour - 16) / unit) % 6];
  return css(colour >= 232 ? [grey, grey, grey] : [level(36), level(6), level(1)]);
}

/** @param {[Look, string][]} spans */
function screenRow(spans) {
  const row = make("div");
  for (const [{ marks = [], ...look }, text] of spans) {
    const span = row.appendChild(make("span", marks.join(" ")));
    // Any but ASCII may come from another font, with another width.
    const pieces = marks.includes("wide") ? ["", text] : text.split(/([^ -~]\p{M}*)/u);
    span.append(...pieces.map((piece, index) => (index % 2 && !/^\p{M}/u.test(piece) ? make("span", "cell", piece) : piece)));
    const [fg, bg] = [css(look.fg), css(look.bg)];
    [span.style.color, span.style.background] = marks.includes("inverse") ? [bg || "#101114", fg || "#d7dae0"] : [fg, bg];
  }
  return row;
}

/** @param {Timeline} timeline @param {Point} point */
function drawScreen(timeline, point) {
  const rows = point.screen.map((row) => timeline.rows[row]);
  // A long gap would push the input box out of view.
  byId("screen").replaceChildren(...rows.filter((row, index) => row.length || rows[index - 1]?.length).map(screenRow));
  byId("terminal").hidden = !timeline.timed;
}
