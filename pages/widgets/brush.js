// Follows a brush over a chart, and shows each stroke until the server has turned it into points.
class Brush {
  constructor(chart) {
    this.chart = chart;
    this.canvas = Object.assign(document.createElement("canvas"), { className: "covey-brush" });
    chart.frame.append(this.canvas);
    const { signal } = chart.listening;
    chart.plot.addEventListener("pointerdown", (event) => event.button || this.move(event, (this.path = [])));
    window.addEventListener("pointermove", (event) => this.move(event), { signal });
    window.addEventListener("pointerup", () => this.lift(), { signal });
  }

  move(event) {
    if (!this.chart.plot._fullLayout?.xaxis) return;
    this.pointer = this.chart.placeOf(event);
    this.path?.push(this.pointer);
    this.paint();
  }

  lift() {
    const { radius, erases } = this.chart.data.picking;
    if (this.path?.length) this.chart.pick([radius, erases, this.path]);
    this.path = null;
  }

  paint() {
    const { xaxis, yaxis, width, height } = this.chart.plot._fullLayout ?? {};
    if (!xaxis) return;
    const { radius, erases } = this.chart.data.picking;
    const pen = Object.assign(this.canvas, { width, height }).getContext("2d");
    const strokes = [...this.chart.unconfirmed.map((pick) => pick.values), [radius, erases, this.path ?? [this.pointer ?? []]]];
    for (const [radius, erases, path] of strokes) {
      const lineWidth = 2 * (xaxis.l2p(radius) - xaxis.l2p(0));
      Object.assign(pen, { lineWidth, lineCap: "round", lineJoin: "round", strokeStyle: erases ? "#e0335a33" : "#2f86c933" });
      pen.beginPath();
      for (const [x, y] of [path[0], ...path]) pen.lineTo(xaxis.l2p(x) + xaxis._offset, yaxis.l2p(y) + yaxis._offset);
      pen.stroke();
    }
  }
}
