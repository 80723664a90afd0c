// Rows are painted on a 2D canvas under plotly's axes. That is faster than SVG, and needs no WebGL.

const ARRAYS = { f8: Float64Array, f4: Float32Array, i4: Int32Array, i2: Int16Array, i1: Int8Array, u1: Uint8Array, u2: Uint16Array, u4: Uint32Array };
const star = Array.from({ length: 10 }, (_, step) => [Math.sin, Math.cos].map((f) => -f((step * Math.PI) / 5) * (step % 2 ? 0.6 : 1.45)));
const POLYGONS = {
  square: [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
  diamond: [[0, -1.3], [1.3, 0], [0, 1.3], [-1.3, 0]],
  "triangle-up": [[0, -1.3], [1.25, 0.8], [-1.25, 0.8]],
  "triangle-down": [[0, 1.3], [1.25, -0.8], [-1.25, -0.8]],
  star,
};

function decoded(values) {
  if (!values?.bdata) return values;
  return new ARRAYS[values.dtype](Uint8Array.from(atob(values.bdata), (letter) => letter.charCodeAt(0)).buffer);
}

// Takes the points out of a trace, which then only makes its line of the legend.
function takeMarks(trace, index) {
  const [x, y, rows] = [trace.x, trace.y, trace.customdata].map(decoded);
  const layer = { index, x, y, rows, name: trace.name, marker: trace.marker };
  const color = [trace.marker.color].flat()[0];
  Object.assign(trace, { x: [null], y: [null], marker: { ...trace.marker, color, opacity: 1 } });
  delete trace.customdata;
  delete trace.hovertemplate;
  return layer;
}

// Two unseen corners, so that plotly's ranges take in all the marks.
function cornersOf(layers) {
  const ends = (axis) => [Math.min, Math.max].map((end) => end(...layers.map((layer) => layer[axis].reduce((a, b) => end(a, b)))));
  return { type: "scatter", mode: "markers", x: ends("x"), y: ends("y"), marker: { opacity: 0 }, hoverinfo: "skip", showlegend: false };
}

// Copying a small picture of a mark is several times as fast as tracing it.
function stampOf(marker, color, scale) {
  const side = 2 * Math.ceil((marker.size * 0.75 + 1) * scale);
  const stamp = Object.assign(document.createElement("canvas"), { width: side, height: side });
  const pen = Object.assign(stamp.getContext("2d", { willReadFrequently: true }), { fillStyle: color, strokeStyle: color, globalAlpha: marker.opacity });
  pen.scale(scale, scale);
  paintMark(pen, side / scale / 2, side / scale / 2, marker);
  return stamp;
}

function paintMark(pen, x, y, { symbol, size }) {
  const radius = size / 2;
  pen.beginPath();
  if (symbol.startsWith("x")) {
    for (const side of [-radius, radius]) pen.moveTo(x - radius, y - side), pen.lineTo(x + radius, y + side);
  } else if (symbol in POLYGONS) {
    for (const [across, down] of POLYGONS[symbol]) pen.lineTo(x + across * radius, y + down * radius);
  } else pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.lineWidth = symbol === "x" ? radius * 0.9 : 1;
  symbol === "x" || symbol.endsWith("open") ? pen.stroke() : pen.fill();
}

// A name is left out where it would cover another. Zooming in makes room for it.
function paintNames(pen, marks, nameOf, style, { xaxis }) {
  Object.assign(pen, { globalAlpha: 0.85, fillStyle: style.color, font: `11px ${style.fontFamily}`, textBaseline: "middle" });
  const taken = [];
  for (const { x, y, row } of marks.sort((a, b) => a.row - b.row)) {
    const name = nameOf(row).slice(0, 24);
    const { width } = pen.measureText(name);
    const left = [x + 7, x - 7 - width].find((start) => {
      const isClear = taken.every((box) => Math.abs(box.y - y) > 12 || start > box.right + 4 || start + width < box.left - 4);
      return isClear && start >= xaxis._offset && start + width <= xaxis._offset + xaxis._length;
    });
    if (left === undefined) continue;
    taken.push({ left, right: left + width, y });
    pen.fillText(name, left, y);
  }
}

function isInside(polygon, x, y) {
  let inside = false;
  polygon.forEach(([ax, ay], corner) => {
    const [bx, by] = polygon.at(corner - 1);
    if (ay > y !== by > y && x < ax + ((bx - ax) * (y - ay)) / (by - ay)) inside = !inside;
  });
  return inside;
}
