// Draws every [data-chart] from the JSON beside it. As a module, it runs once however many there are.

const axis = {
  automargin: true, fixedrange: true, zeroline: false,
  gridcolor: "var(--line)", linecolor: "var(--line-strong)", title: { standoff: 10, font: { size: 12 } },
};
const template = {
  layout: {
    font: { family: "Inter, system-ui, sans-serif", size: 12, color: "var(--muted)" },
    colorway: ["var(--accent)", "var(--muted)", "var(--warn)", "var(--good)", "var(--bad)"],
    paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)",
    margin: { t: 8, r: 12, b: 8, l: 8 },
    xaxis: { ...axis, showgrid: false, showline: true },
    yaxis: { ...axis, rangemode: "tozero" },
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", traceorder: "normal" },
    hoverlabel: { bgcolor: "var(--surface)", bordercolor: "var(--line-strong)", font: { color: "var(--text)" }, namelength: -1 },
  },
};
const config = { displayModeBar: false, showSendToCloud: false, responsive: true };

function paint(json) {
  const theme = getComputedStyle(document.documentElement);
  return JSON.parse(json, (key, value) => {
    const name = typeof value === "string" && /color|^\d+$/.test(key) && /^var\((--[\w-]+)\)$/.exec(value)?.[1];
    return name ? theme.getPropertyValue(name).trim() : value;
  });
}

function draw() {
  for (const box of document.querySelectorAll("[data-chart]")) {
    const { data, layout } = paint(box.nextElementSibling.textContent);
    Plotly.react(box, data, { ...layout, template: paint(JSON.stringify(template)) }, config);
  }
}

const script = document.createElement("script");
script.src = document.querySelector("[data-chart]").dataset.plotly;
script.addEventListener("load", async () => {
  await document.fonts.ready;
  draw();
  document.addEventListener("themechange", draw);
  document.addEventListener("htmx:afterSettle", draw);
});
document.head.append(script);
