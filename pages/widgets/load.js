// Fetches plotly from Covey's own server, once.
function loadPlotly(path) {
  window.coveyPlotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: path, onload: resolve, onerror: reject });
    document.head.append(script);
  });
  return window.coveyPlotly;
}
