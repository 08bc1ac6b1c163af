// The data that page.py embeds. Hosts are much alike, so they name their rows by their index in the pool.

const data = JSON.parse(byId("data").textContent);
const { hosts, pool } = data;
const named = names => row => Object.fromEntries(names.map((name, column) => [name, row[column]]));

// Each pooled row becomes an object once, however many hosts have it.
function reader(names) {
  const known = new Map(), read = named(names);
  return index => known.get(index) ?? known.set(index, read(pool[index])).get(index);
}

const cardAt = reader(data.fields.card), stepAt = reader(data.fields.step), findingAt = reader(data.fields.finding);
const cardsOf = host => host.cards.map(cardAt);
const stepsOf = host => host.steps.map(stepAt);
const findingsOf = host => host.findings.map(([index, devices]) => [findingAt(index), pool[devices]]);
const trafficOf = host => host.traffic ?? [];
const needsAttention = host => !["compliant", "not_applicable"].includes(host.status);
const LABELS = ["error", "unknown", "warning", "info", "waived"];
const byLabel = (a, b) => LABELS.indexOf(a.label) - LABELS.indexOf(b.label);

for (const host of hosts) host.groups = pool[host.groups];
const memberships = grouped(hosts.flatMap(host => host.groups), group => group);

// Places are [host, devices]. The news also names hosts that are not in this report, and gives those as text.
const placesOf = ({ places }) => places.map(([host, devices]) => [hosts[host] ?? { name: host }, pool[devices]]);
const allNotes = [data.sections.flatMap(one => one.notes), data.costs.flatMap(one => one.sentences), Object.values(data.header)];
for (const one of [data.folds, ...allNotes].flat()) one.places = placesOf(one);
