// A plotly chart that stays mounted, so that its zoom survives a new figure.

const HIT_PIXELS = 14;

function loadPlotly(path) {
  window.coveyPlotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: path, onload: resolve, onerror: reject });
    document.head.append(script);
  });
  return window.coveyPlotly;
}

class Chart {
  constructor(parent) {
    this.frame = Object.assign(document.createElement("div"), { className: "covey-chart" });
    this.plot = document.createElement("div");
    this.tip = Object.assign(document.createElement("div"), { className: "covey-tip", hidden: true });
    this.frame.append(this.plot, this.tip);
    this.frame.chart = this;
    parent.append(this.frame);
    this.plot.addEventListener("pointermove", (event) => this.hover(event));
    this.plot.addEventListener("pointerleave", () => (this.tip.hidden = true));
    new ResizeObserver(() => this.fitWidth()).observe(this.frame);
  }

  async draw(data) {
    this.data = data;
    this.frame.style.height = `${data.height}px`;
    await loadPlotly(data.plotly);
    const style = getComputedStyle(this.frame);
    const text = data.figure.replaceAll(`"${data.ink}"`, JSON.stringify(style.color));
    if (data !== this.data || text === this.drawn) return;
    this.drawn = text;
    const figure = JSON.parse(text);
    figure.layout.font.family = style.fontFamily;
    figure.layout.modebar = { bgcolor: "rgba(0,0,0,0)", color: "#8889", activecolor: style.color };
    figure.layout.width = this.frame.clientWidth;
    for (const trace of figure.data) if (data.details && trace.customdata) Object.assign(trace, { hoverinfo: "skip", hovertemplate: null });
    await Plotly.react(this.plot, figure.data, figure.layout, {
      displaylogo: false,
      showSendToCloud: false,
      showTips: false,
      modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "autoScale2d"], ["toImage"]],
      toImageButtonOptions: { filename: "covey", scale: 2 },
    });
    this.frame.dataset.paints = Number(this.frame.dataset.paints ?? 0) + 1;
  }

  fitWidth() {
    const width = this.frame.clientWidth;
    if (width && this.plot._fullLayout && width !== this.plot._fullLayout.width) Plotly.relayout(this.plot, { width });
  }

  // Every mark that stands for a row, with its place in pixels.
  *marks() {
    const { xaxis, yaxis } = this.plot._fullLayout ?? {};
    for (const trace of this.plot._fullData ?? []) {
      if (!trace.customdata || trace.visible !== true) continue;
      for (let index = 0; index < trace.customdata.length; index++) {
        const [x, y] = [xaxis.l2p(trace.x[index]), yaxis.l2p(trace.y[index])];
        if (x < 0 || y < 0 || x > xaxis._length || y > yaxis._length) continue;
        yield { row: trace.customdata[index], x: x + xaxis._offset, y: y + yaxis._offset, trace };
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

  hover(event) {
    const details = this.data.details;
    const mark = details && !event.buttons && this.nearestMark(event);
    this.tip.hidden = !mark;
    if (!mark) return;
    if (this.details?.text !== details) this.details = { text: details, ...JSON.parse(details) };
    const place = this.details.rows.indexOf(mark.row);
    const cluster = new DOMParser().parseFromString(mark.trace.name, "text/html").body.textContent;
    const [first, ...rest] = this.details.columns.map(([name, cells]) => `${name}: ${cells[place]}`);
    this.tip.textContent = [`${first} · ${cluster}`, ...rest].join("\n");
    const left = mark.x + 16 + this.tip.offsetWidth > this.frame.clientWidth ? mark.x - 16 - this.tip.offsetWidth : mark.x + 16;
    this.tip.style.left = `${left}px`;
    this.tip.style.top = `${Math.max(0, Math.min(mark.y - 12, this.frame.clientHeight - this.tip.offsetHeight))}px`;
  }
}

export default function ({ parentElement, data }) {
  const chart = parentElement.querySelector(".covey-chart")?.chart ?? new Chart(parentElement);
  chart.draw(data);
}
