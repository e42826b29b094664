// Draws each element that has a data-chart, as lab/web/charts.py describes it. A click opens the point's job.

const styles = getComputedStyle(document.documentElement);
const colour = (name) => styles.getPropertyValue(`--${name}`).trim();
const toneOf = (step) => colour(step.worse ? "worse" : "better");
const TICK_FORMATS = { ratio: ".4~%", seconds: ".3~g" };
const MOST_LABELS = 8;

// plotly reads tags in its labels, and a job's title is a user's text.
const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

// One line for each series, since values from different cases or CPUs cannot be compared.
function trace(points) {
  return {
    x: points.map((point) => `#${point.job}`),
    y: points.map((point) => point.value),
    text: points.map((point) => point.lines.map(escaped).join("<br>")),
    customdata: points.map((point) => point.url),
    hovertemplate: "%{text}<extra></extra>",
    mode: "lines+markers",
    cliponaxis: false,
    line: { color: colour("accent"), width: 2 },
    marker: {
      size: points.map(({ step }) => (step ? 14 : 6)),
      symbol: points.map(({ step }) => (step ? `triangle-${step.rose ? "up" : "down"}` : "circle")),
      color: points.map(({ step }) => (step ? toneOf(step) : colour("accent"))),
      opacity: 1,
      line: { width: 0 },
    },
  };
}

function label({ job, value, step }) {
  const font = { color: toneOf(step), size: 11 };
  const text = `${step.label}<br>${step.worse ? "worse" : "better"}`;
  return { x: `#${job}`, y: value, text, showarrow: false, yshift: 24, font, bgcolor: colour("panel") };
}

async function draw(element) {
  const { unit, fromZero, points } = JSON.parse(element.dataset.chart);
  const series = Map.groupBy(points, (point) => point.series);
  const layout = {
    margin: { l: 10, r: 25, t: 36, b: 10 },
    font: { family: getComputedStyle(element).fontFamily, color: colour("neutral") },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    showlegend: false,
    dragmode: false,
    hoverlabel: { bgcolor: colour("panel"), bordercolor: colour("rule"), font: { color: colour("neutral") } },
    xaxis: {
      type: "category",
      categoryarray: points.map((point) => `#${point.job}`),
      showgrid: false,
      automargin: true,
      ticklabelstandoff: 8,
      nticks: 10,
    },
    yaxis: {
      title: { text: unit === "ratio" ? "" : unit, standoff: 10 },
      tickformat: TICK_FORMATS[unit] ?? ",~f",
      gridcolor: colour("rule"),
      rangemode: fromZero ? "tozero" : "nonnegative",
      // A flat line would otherwise get an axis that reaches 200%.
      ...(unit === "ratio" && points.every(({ value }) => value === points[0].value && value <= 1) && { range: [0, 1] }),
      zeroline: false,
      automargin: true,
    },
    annotations: points.filter((point) => point.step).slice(-MOST_LABELS).map(label),
  };
  await Plotly.newPlot(element, [...series.values()].map(trace), layout, { displayModeBar: false, responsive: true });
  element.on("plotly_click", (event) => location.assign(event.points[0].customdata));
}

async function drawNewCharts() {
  for (const element of document.querySelectorAll("[data-chart]:empty")) await draw(element);
}

await drawNewCharts();
document.addEventListener("refreshed", drawNewCharts);
