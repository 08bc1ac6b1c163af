// Outliers beside their peers, and each port's bandwidth beside that of the others.

const peersOf = named(["subject", "port", "own", "usual", "total", "counts"]);

// `beside` gives what follows the bar of a value.
function drawPeers(row, beside) {
  const { own, usual, total, counts } = peersOf(row);
  const bar = (value, amount, whole, words) => make("div", { class: "bar peer" }, make("code", {}, value),
    meter([[value === usual ? "plain" : "warning", amount]], whole), make("div", {}, words, beside(value)));
  if (counts.length) return counts.map(([value, count]) => bar(value, count, total, `${numeral(count)} of ${numeral(total)}`));
  const most = Math.max(parseFloat(own), parseFloat(usual));
  return [bar(usual, parseFloat(usual), most, `median of ${counted(total, "port")}`), bar(own, parseFloat(own), most, "")];
}

// Firmware and bandwidth have charts of their own.
function drawOutliers(members) {
  const odd = members.flatMap(host => findingsOf(host)
    .filter(([found]) => found.rule === "peer-outlier" && found.peers && peersOf(found.peers).counts.length)
    .flatMap(([found, devices]) => {
      const peers = peersOf(found.peers);
      return (peers.port || !devices.length ? [peers.port] : devices).map(place => ({ host, found, place, ...peers }));
    })).sort((a, b) => byLabel(a.found, b.found));
  // Each port or card is compared with those in its place. Places with the same outliers share a picture.
  const comparisons = grouped(odd, one => JSON.stringify([one.found.label, one.subject, one.place, one.counts])).values();
  const pictures = grouped(comparisons, alike => JSON.stringify(alike.map(one => [one.found.label, one.subject, one.counts, one.host.name, one.own])));
  const draw = places => {
    const [alike] = places, [{ found, subject }] = alike;
    const having = value => hostList(distinct(alike.filter(one => one.own === value).map(one => one.host)));
    return make("div", { class: "entry" },
      make("h3", {}, badge(found.label, found.label), subject, " ", soft(places.map(([one]) => one.place).join(", "))), drawPeers(found.peers, having));
  };
  return odd.length && section("Hosts that differ from their peers", null, paged([...pictures.values()], draw, 8));
}

const shareOf = test => test.gbps === null ? 0 : test.gbps / (test.rate || Infinity);

function trafficVerdict({ outcome, peers }) {
  if (["failed", "down", "lost"].includes(outcome)) return ["error", outcome];
  if (outcome === "slow") return ["error", "below its floor"];
  if (peers?.far_below) return ["warning", "far below its peers"];
  return outcome === "passed" ? ["good", outcome] : ["plain", outcome];
}

function drawTest(test, name, whole) {
  const [tone, word] = trafficVerdict(test), track = meter([[tone, test.gbps]], whole);
  if (test.peers) track.appendChild(make("b", {})).style.left = `${100 * test.peers.gbps / whole}%`;
  const figures = [
    test.gbps !== null && `${test.gbps.toFixed(1)}${test.rate ? ` of ${test.rate}` : ""} Gb/s`,
    test.peers && `peers ${test.peers.gbps.toFixed(1)}`, test.floor && `floor ${Number(test.floor.toFixed(1))}`,
  ];
  return make("div", { class: "bar test" }, make("span", {}, name), track,
    make("span", {}, tone !== "good" && badge(tone, word), figures.filter(Boolean).join(", ")));
}

const scaleOf = tests => tests.reduce((most, test) => Math.max(most, test.rate ?? 0, test.gbps ?? 0, test.peers?.gbps ?? 0), 1);

function drawBandwidth(members) {
  const rank = test => test.rank ??= ["error", "warning", "good", "plain"].indexOf(trafficVerdict(test)[0]);
  const rows = members.flatMap(host => trafficOf(host).map(test => ({ host, test })));
  if (!rows.length) return null;
  rows.sort((a, b) => rank(a.test) - rank(b.test) || shareOf(a.test) - shareOf(b.test));
  const whole = scaleOf(rows.map(row => row.test)), behind = distinct(rows.filter(row => rank(row.test) < 2).map(row => row.host));
  return section("Bandwidth", `${counted(rows.length, "port")}, the worst first. The mark is the median of a port's peers.`,
    behind.length && make("div", { class: "lead" }, soft("Slow or failed:"), hostList(behind)),
    paged(rows, ({ host, test }) => drawTest(test, [hostLink(host), " ", soft(test.port)], whole), 10));
}
