// A plotly chart that stays mounted, so that its zoom survives a new figure.

const HIT_PIXELS = 14;
const DOUBLE_CLICK_MS = 400;
const DRAG_PIXELS = 5;
const NARROW_PIXELS = 560;

class Chart {
  constructor(parent) {
    this.frame = Object.assign(document.createElement("div"), { className: "covey-chart" });
    this.plot = document.createElement("div");
    this.tip = Object.assign(document.createElement("div"), { className: "covey-tip", hidden: true });
    this.ring = Object.assign(document.createElement("div"), { className: "covey-ring", hidden: true });
    this.canvas = document.createElement("canvas");
    this.frame.append(this.canvas, this.plot, this.ring, this.tip);
    [this.first, this.unconfirmed] = [null, []];
    this.listening = new AbortController();
    const { signal } = this.listening;
    // plotly covers the page during a press, so the release arrives at the window.
    this.plot.addEventListener("pointerdown", (event) => (this.press = event));
    window.addEventListener("pointermove", (event) => this.isDrag(event) && (this.press = null), { signal }); // a lasso may end where it began
    window.addEventListener("pointerup", (event) => this.release(event), { signal });
    window.addEventListener("keydown", (event) => event.key === "Escape" && this.hold(null), { signal });
    this.frame.chart = this;
    parent.append(this.frame);
    this.plot.addEventListener("pointermove", (event) => this.hover(event));
    this.plot.addEventListener("pointerleave", () => (this.tip.hidden = true));
    new ResizeObserver(() => this.fitWidth()).observe(this.frame);
  }

  async draw(data) {
    if (data.picking?.made_for !== this.data?.picking?.made_for || data.picking?.mode !== "pair") this.hold(null);
    this.data = data;
    this.unconfirmed = this.unconfirmed.filter((pick) => pick.number > data.picking?.confirmed);
    this.frame.style.height = `${data.height}px`;
    this.frame.style.touchAction = data.picking?.mode === "brush" ? "none" : "";
    if (data.picking?.mode === "brush") this.brush ??= new Brush(this);
    await loadPlotly(data.plotly);
    const style = getComputedStyle(this.frame);
    const text = data.figure.replaceAll(`"${data.ink}"`, JSON.stringify(style.color));
    const dragmode = { lasso: "lasso", rows: "lasso", brush: false, place: false }[data.picking?.mode] ?? "zoom";
    this.brush?.paint();
    if (data !== this.data || text + dragmode + this.isNarrow === this.drawn) return;
    const isNew = !this.drawn;
    this.drawn = text + dragmode + this.isNarrow;
    const figure = JSON.parse(text);
    figure.layout.font.family = style.fontFamily;
    figure.layout.modebar = { bgcolor: "rgba(0,0,0,0)", color: "#8889", activecolor: style.color };
    Object.assign(figure.layout, { width: this.frame.clientWidth, dragmode });
    if (this.isNarrow && figure.layout.showlegend && figure.layout.margin.r > 100) putLegendBelow(figure.layout);
    const before = this.plot._fullLayout;
    if (figure.layout.uirevision && figure.layout.uirevision === before?.uirevision) {
      // Even a chart that was never zoomed must not shift under the pointer when marks are added.
      for (const name of ["xaxis", "yaxis"]) figure.layout[name].range = [...before[name].range];
      this.bringIntoView(figure);
    }
    for (const trace of figure.data) if (trace.type === "scattergl") trace.type = "scatter";
    this.whole = figure.data;
    figure.data = figure.data.map((trace) => ({ ...trace }));
    this.layers = figure.data.flatMap((trace, index) => (trace.meta === "rows" ? [takeMarks(trace, index)] : []));
    if (this.layers.length) figure.data.push(cornersOf(this.layers));
    const drawing = Plotly.react(this.plot, figure.data, figure.layout, {
      displaylogo: false,
      showSendToCloud: false,
      showTips: false,
      displayModeBar: data.height > 250 && dragmode ? "hover" : false,
      doubleClick: data.picking ? false : "autosize", // two quick picks are no double click
      modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "autoScale2d"], [this.saveButton("png"), this.saveButton("svg")]],
    });
    if (!isNew) this.painted(); // the axes are ready, and waiting would let the rest of the page go first
    await drawing;
    if (isNew) {
      this.plot.on("plotly_selected", (selection) => this.lasso(selection));
      for (const change of ["plotly_relayout", "plotly_relayouting", "plotly_restyle"]) this.plot.on(change, () => this.paint());
      this.painted();
    } else this.paint();
  }

  painted() {
    this.paint();
    this.frame.dataset.paints = Number(this.frame.dataset.paints ?? 0) + 1;
  }

  get isNarrow() {
    return this.frame.clientWidth < NARROW_PIXELS;
  }

  // A new question whose rows are outside the zoom widens it, so that the user sees what is asked.
  bringIntoView({ data, layout }) {
    const focus = data.find((trace) => trace.meta === "focus");
    const asked = JSON.stringify([focus?.x, focus?.y]);
    if (focus && asked !== this.asked) {
      for (const [name, values] of [["xaxis", focus.x], ["yaxis", focus.y]]) {
        const axis = this.plot._fullLayout[name];
        const [places, [low, high]] = [[...decoded(values)], axis.range.map((end) => axis.r2l(end))];
        const [least, most] = [Math.min(low, ...places), Math.max(high, ...places)];
        if (least === low && most === high) continue;
        const margin = (most - least) * 0.08;
        layout[name].range = [least < low ? least - margin : low, most > high ? most + margin : high].map((end) => axis.l2r(end));
        layout[name].uirevision = this.widenings = (this.widenings ?? 0) + 1;
      }
    }
    this.asked = asked;
  }

  fitWidth() {
    const width = this.frame.clientWidth;
    if (width && this.drawn && !this.drawn.endsWith(this.isNarrow)) return this.draw(this.data);
    if (width && this.plot._fullLayout && width !== this.plot._fullLayout.width) Plotly.relayout(this.plot, { width });
  }

  saveButton(format) {
    const click = () => {
      const { width, height } = this.plot._fullLayout;
      const paper_bgcolor = getComputedStyle(this.frame).getPropertyValue("--st-background-color");
      const figure = { data: this.whole, layout: { ...this.plot.layout, paper_bgcolor } };
      Plotly.downloadImage(figure, { format, width, height, scale: format === "png" ? 2 : 1, filename: "covey" });
    };
    return { name: format, title: `Download as ${format.toUpperCase()}`, icon: Plotly.Icons[format === "png" ? "camera" : "disk"], click };
  }

  paint(isForced = false) {
    const { width, height, xaxis, yaxis } = this.plot._fullLayout;
    const visible = this.plot._fullData.map((trace) => trace.visible);
    const view = JSON.stringify([width, height, visible, ...[xaxis, yaxis].map((axis) => [axis?.range, axis?._offset, axis?._length])]);
    if (!isForced && view === this.view && this.layers === this.paintedLayers) return;
    [this.view, this.paintedLayers] = [view, this.layers];
    const scale = this.layers.length ? devicePixelRatio : 0;
    Object.assign(this.canvas, { width: width * scale, height: height * scale }).style.width = `${width}px`;
    const pen = this.canvas.getContext("2d", { willReadFrequently: true });
    for (const { x, y, trace, index } of this.marks(true)) {
      const color = Array.isArray(trace.marker.color) ? trace.marker.color[index] : trace.marker.color;
      const stamp = ((trace.stamps ??= {})[color] ??= stampOf(trace.marker, color, scale));
      pen.drawImage(stamp, Math.round(x * scale - stamp.width / 2), Math.round(y * scale - stamp.width / 2));
    }
    pen.scale(scale, scale);
    if (this.data.labelled) {
      paintNames(pen, [...this.marks()], (row) => this.cellsOf(row)[0]?.[1] ?? "", getComputedStyle(this.frame), this.plot._fullLayout);
    }
    this.hold(this.first);
    this.brush?.paint();
  }

  // Every visible mark that stands for a row, with its place in pixels.
  *marks(withDecorations = false) {
    const { xaxis, yaxis } = this.plot._fullLayout ?? {};
    for (const trace of xaxis ? this.layers : []) {
      if (!(trace.rows || withDecorations) || this.plot._fullData[trace.index]?.visible !== true) continue;
      for (let index = 0; index < trace.x.length; index++) {
        const [x, y] = [xaxis.l2p(trace.x[index]), yaxis.l2p(trace.y[index])];
        if (x < 0 || y < 0 || x > xaxis._length || y > yaxis._length) continue;
        yield { row: trace.rows?.[index], x: x + xaxis._offset, y: y + yaxis._offset, trace, index };
      }
    }
  }

  nearestMark(event) {
    const box = this.plot.getBoundingClientRect();
    let [best, least] = [null, HIT_PIXELS];
    for (const mark of this.marks()) {
      const distance = Math.hypot(mark.x + box.left - event.clientX, mark.y + box.top - event.clientY);
      if (distance <= least) [best, least] = [mark, distance];
    }
    return best;
  }

  // In the units of the axes.
  placeOf(event) {
    const [{ xaxis, yaxis }, box] = [this.plot._fullLayout, this.plot.getBoundingClientRect()];
    return [xaxis.p2l(event.clientX - box.left - xaxis._offset), yaxis.p2l(event.clientY - box.top - yaxis._offset)];
  }

  isDrag(event) {
    return this.press && Math.hypot(this.press.clientX - event.clientX, this.press.clientY - event.clientY) > DRAG_PIXELS;
  }

  release(event) {
    const press = this.isDrag(event) ? null : this.press;
    this.press = null;
    if (!press || press.button || !this.data.picking || this.brush || press.target.closest(".legend, .modebar")) return;
    if (this.data.picking.mode === "place") return this.pick(this.placeOf(press));
    const mark = ["pair", "rows"].includes(this.data.picking.mode) ? this.nearestMark(press) : null;
    const isDouble = !mark && press.timeStamp - this.lastMiss < DOUBLE_CLICK_MS;
    this.lastMiss = mark ? undefined : press.timeStamp;
    if (isDouble) Plotly.relayout(this.plot, { "xaxis.autorange": true, "yaxis.autorange": true });
    if (!mark) return;
    if (this.data.picking.mode === "rows") return this.pick([mark.row]);
    if (this.first === null) return this.hold(mark.row);
    this.pick([this.first, mark.row]);
    this.hold(null);
  }

  // Ring the first row of a pair.
  hold(row) {
    this.first = row;
    const mark = row === null ? null : [...this.marks()].find((each) => each.row === row);
    this.ring.hidden = !mark;
    if (mark) Object.assign(this.ring.style, { left: `${mark.x}px`, top: `${mark.y}px` });
  }

  lasso(selection) {
    if (!selection?.lassoPoints) return;
    const { xaxis, yaxis } = this.plot._fullLayout;
    const { x, y } = selection.lassoPoints;
    const outline = x.map((each, corner) => [xaxis.d2p(each) + xaxis._offset, yaxis.d2p(y[corner]) + yaxis._offset]);
    const rows = [...this.marks()].filter((mark) => isInside(outline, mark.x, mark.y)).map((mark) => mark.row);
    if (rows.length > (this.data.picking.mode === "rows" ? 0 : 1)) this.pick(rows);
    Plotly.update(this.plot, { selectedpoints: null }, { selections: [] });
  }

  pick(values) {
    window.coveyPicks = Math.max(window.coveyPicks ?? 0, this.data.picking.confirmed) + 1;
    this.unconfirmed.push({ number: window.coveyPicks, values, made_for: this.data.picking.made_for });
    this.send("picks", [...this.unconfirmed]);
  }

  cellsOf(row) {
    for (const name of this.data.details) {
      const { rows, columns } = detailsNamed(name);
      const place = rows.indexOf(row);
      if (place >= 0) return columns.map(([title, cells]) => [title, cells[place]]);
    }
    return [];
  }

  hover(event) {
    const mark = this.data.details.length && !event.buttons && this.nearestMark(event);
    this.tip.hidden = !mark;
    if (!mark) return;
    const cluster = new DOMParser().parseFromString(mark.trace.name, "text/html").body.textContent;
    const [first, ...rest] = this.cellsOf(mark.row).map((cell) => cell.join(": "));
    this.tip.textContent = [`${first} · ${cluster}`, ...rest].join("\n");
    const left = mark.x + 16 + this.tip.offsetWidth > this.frame.clientWidth ? mark.x - 16 - this.tip.offsetWidth : mark.x + 16;
    this.tip.style.left = `${left}px`;
    this.tip.style.top = `${Math.max(0, Math.min(mark.y - 12, this.frame.clientHeight - this.tip.offsetHeight))}px`;
  }
}

function putLegendBelow(layout) {
  Object.assign(layout.margin, { l: 40, r: 8, b: 130 });
  Object.assign(layout.legend, { orientation: "h", x: 0, y: 0, yref: "container", yanchor: "bottom", maxheight: 80 });
}

// The rows' cells come in elements of their own, which a new figure does not send again.
function detailsNamed(name) {
  const held = window.coveyDetails?.[name];
  return held ? (held.parsed ??= JSON.parse(held.text)) : { rows: [] };
}

export default function ({ parentElement, data, setStateValue }) {
  if (data.text) {
    if ((window.coveyDetails ??= {})[data.name]?.text === data.text) return;
    window.coveyDetails[data.name] = data;
    for (const { chart } of document.querySelectorAll(".covey-chart[data-paints]")) if (chart.data.labelled) chart.paint(true);
    return;
  }
  const chart = parentElement.querySelector(".covey-chart")?.chart ?? new Chart(parentElement);
  chart.send = setStateValue;
  chart.draw(data);
  return () =>
    setTimeout(() => {
      if (chart.frame.isConnected) return;
      chart.listening.abort();
      window.Plotly?.purge(chart.plot);
    });
}
