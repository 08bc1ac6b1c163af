// What a rollout has cost each host, or would, over time.

const PARTS = { draining: "draining", empty: "drained and empty", outage: "in outage" };
const TIMELINE_ROWS = 20;

function duration(seconds) {
  if (Math.round(seconds) < 120) return `${Math.round(seconds)} s`;
  return Math.round(seconds / 60) < 120 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

const accounts = data.costs.map(account => {
  const rows = account.rows.map(([index, start, draining, empty, outage, returned]) => (
    { host: hosts[index], start, draining, empty, outage, returned, end: start + draining + empty + outage }));
  rows.sort((a, b) => a.start - b.start || a.end - b.end);
  return { ...account, rows, span: rows.reduce((most, row) => Math.max(most, row.end), 1) };
});
const costText = row => Object.entries(PARTS).map(([part, word]) => `${duration(row[part])} ${word}`).join(", ")
  + (row.returned ? "" : ", and not back");

function drawAbsence(row, span) {
  const share = seconds => `${100 * seconds / span}%`, track = make("span", { class: "track", "aria-hidden": true });
  for (const part of Object.keys(PARTS).filter(part => row[part])) {
    track.appendChild(make("i", { class: part })).style.width = share(row[part]);
  }
  track.firstChild?.style.setProperty("margin-left", share(row.start));
  return make("div", { class: "absence", title: costText(row) },
    make("span", {}, hostLink(row.host), !row.returned && soft(" not back")), track,
    Object.keys(PARTS).map(part => make("span", {}, duration(row[part]))));
}

// However many hosts there are, each column shows how many are in each part, on average over its time.
function drawOverTime(rows, span) {
  const COLUMNS = 120, columns = Array.from({ length: COLUMNS }, () => ({ draining: 0, empty: 0, outage: 0 }));
  for (const row of rows) {
    let from = row.start * COLUMNS / span;
    for (const part of Object.keys(PARTS)) {
      const to = from + row[part] * COLUMNS / span;
      for (let at = Math.floor(from); at < Math.min(to, COLUMNS); at++) columns[at][part] += Math.min(to, at + 1) - Math.max(from, at);
      from = to;
    }
  }
  const most = Math.max(1, ...columns.map(one => one.draining + one.empty + one.outage));
  const chart = make("span", { class: "over-time", role: "img", "aria-label": "Hosts out of service over time" }, columns.map(one => {
    const column = make("span", {});
    for (const part of Object.keys(PARTS)) column.appendChild(make("i", { class: part })).style.height = `${100 * one[part] / most}%`;
    return column;
  }));
  return make("div", { class: "absence" }, soft(`Up to ${counted(Math.round(most), "host")} at once`), chart);
}

function drawAccount({ title, sentences, start, rows, span }, shown) {
  const own = rows.filter(row => shown.has(row.host)), list = make("div", {});
  if (!own.length) return null;
  const order = make("select", { "aria-label": "Order of the timeline" }, make("option", { value: "" }, "In order of time"),
    Object.entries(PARTS).map(([value, word]) => make("option", { value }, `Longest ${word}`)));
  order.onchange = () => list.replaceChildren(
    paged(order.value ? [...own].sort((a, b) => b[order.value] - a[order.value]) : own, row => drawAbsence(row, span), TIMELINE_ROWS));
  order.onchange();
  return section(title, own.length < rows.length && "The sums are those of the whole run.",
    sentences.map(note => drawSentence(note, shown)), hostList(own.map(row => row.host)),
    make("div", { class: "fields key" }, Object.entries(PARTS).map(([part, word]) => make("span", {}, make("i", { class: part }), word)), order),
    own.length > TIMELINE_ROWS && drawOverTime(own, span),
    make("div", { class: "absence soft" }, make("span", {}, "Host"),
      make("span", { class: "axis" }, make("span", {}, start), make("span", {}, `+ ${duration(span)}`)),
      Object.keys(PARTS).map(part => make("span", {}, part))),
    list);
}
