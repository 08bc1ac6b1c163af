// Findings: folded over hosts for the overview, and in full for a host's page.

const subjectOf = found => [found.rule, found.advisory].filter(Boolean).join(" ");
const cited = found => found.source?.startsWith("http") && [" ", make("span", { class: "cited" }, soft("Source: "), source(found.source))];

// A card's bulletins share a remedy. Each has its own severity and source.
function drawFold({ items, places }) {
  const [found] = items, isOne = items.length === 1;
  const bulletin = item => make("p", { class: "item" }, badge(item.label, item.label), item.message, cited(item));
  return make("div", { class: "entry" },
    make("h3", {}, badge(found.label, found.label), isOne ? subjectOf(found) : found.rule, " ", soft(devicesAt(places))),
    isOne ? make("p", {}, found.message, cited(found)) : items.map(bulletin),
    labelled("Remedy", found.remedy, soft(` Cure: ${distinct(items.map(item => item.cure)).join(", ")}`)),
    labelled("Waived", found.waiver), hostList(hostsAt(places)));
}

function drawFinding([found, devices]) {
  return make("div", { class: "entry" },
    make("h3", {}, badge(found.label, found.label), subjectOf(found), " ", soft(devices.join(", "))),
    make("p", {}, found.message),
    found.peers ? drawPeers(found.peers, value => value === peersOf(found.peers).own && make("b", {}, " \u25c2 this host"))
      : [labelled("Expected", found.expected), !found.evidence.includes(found.actual) && labelled("Seen", found.actual)],
    found.evidence.length > 0 && make("pre", {}, found.evidence.map(line => make("div", {}, line))),
    labelled("Remedy", found.remedy), labelled("Waived", found.waiver), labelled("Source", found.source && source(found.source)));
}
