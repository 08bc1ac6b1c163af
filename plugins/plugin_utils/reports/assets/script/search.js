// Which hosts and findings the filters leave.

const lowered = parts => parts.flat(3).filter(Boolean).map(part => printable(String(part))).join("\n").toLowerCase();
const nameOf = host => host.lowerName ??= lowered([host.name]);
const itemText = item => item.text ??= lowered([item.rule, item.advisory, item.message, item.remedy, item.waiver, item.cure]);
const literally = text => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const nothing = () => false;
const shapeOf = name => name.split(".")[0].replace(/(\d|\[[\d,:-]+\])+/g, "#");
const hostNames = new Set(hosts.map(nameOf)), nameShapes = new Set([...hostNames].map(shapeOf));

// A host's text is what it has, and never what it should have. Like hosts share the pieces, so each is searched once.
const pieces = new Map();
function piece(key, partsOf) {
  if (!pieces.has(key)) pieces.set(key, { text: lowered(partsOf()) });
  return pieces.get(key);
}

function piecesOf(host) {
  return host.pieces ??= [
    { text: `${nameOf(host)}\n${lowered([host.serials, host.outcome])}` },
    piece(`cards ${host.cards}`, () => cardsOf(host).map(
      card => [card.device, card.vendor, card.model, card.model.replace(/\W/g, ""), card.mode, card.board, card.part, card.stored, card.running])),
    versionsOf(host),
    piece(`ports ${host.ports}`, () => portsOf(host).map(port => [port.netdev, port.rdma_device, port.function, port.link_layer])),
    piece(`steps ${host.steps}`, () => stepsOf(host).map(step => step.state)),
  ];
}

function versionsOf(host) {
  return piece(`versions ${host.cards} ${host.system} ${host.components}`, () => [
    cardsOf(host).map(card => [card.stored, card.running]), [...pool[host.system], ...pool[host.components]].map(row => row.slice(2))]);
}

function piecesMatching(pattern) {
  const known = new Map();
  return one => known.get(one) ?? known.set(one, pattern.test(one.text)).get(one);
}

// gpu[001-008,012], Ansible's gpu[001:008], and gpu0*. A host's domain may be left out.
function rangeTest(word) {
  const parts = word.split(/\[(\d+(?:[-:]\d+)?(?:,\d+(?:[-:]\d+)?)*)\]/);
  if (parts.length === 1 && !word.includes("*")) return null;
  const shape = parts.map((part, at) => at % 2 ? "(\\d+)" : part.split(/\*+/).map(literally).join(".*"));
  const pattern = new RegExp(`^${shape.join("")}(?:\\..*)?$`);
  const runs = parts.filter((_, at) => at % 2).map(list => list.split(",").map(run => run.split(/[-:]/)));
  const within = (digits, [first, last = first]) => Number(first) <= digits && digits <= Number(last)
    && (!/^0./.test(first) || digits.length === first.length);
  return name => pattern.exec(name)?.slice(1).every((digits, at) => runs[at].some(run => within(digits, run)));
}

// Whether a word is a host's name or a range of names, even of hosts that this report lacks.
function namesHosts(word) {
  const shape = shapeOf(word), isLikeGroup = group => shapeOf(lowered([group])) === shape;
  return hostNames.has(word) || (/^[a-z].*#/.test(shape) && nameShapes.has(shape) && ![...memberships.keys()].some(isLikeGroup));
}

// A term tells whether a word is true of a host, and whether it is true of a finding.
function term(word) {
  const groupsWhere = test => new Set([...memberships.keys()].filter(group => test(lowered([group]))));
  const isIn = (host, groups) => host.groups.some(group => groups.has(group));
  const status = word.replace("non-", "non"), groups = groupsWhere(group => group === word);
  if (Object.hasOwn(data.totals, status) || LABELS.includes(word) || groups.size || hostNames.has(word)) {
    return { ofHost: host => host.status === status || nameOf(host) === word || isIn(host, groups), ofItem: item => item.label === word };
  }
  const inRange = rangeTest(word);
  if (inRange) {
    const ranged = groupsWhere(inRange);
    return { ofHost: host => inRange(nameOf(host)) || isIn(host, ranged), ofItem: nothing };
  }
  if (/^\d+\.[\w.+~-]*$/.test(word)) {
    const version = new RegExp(`(?<![\\w.])${literally(word)}${/\d$/.test(word) ? "(?!\\d)" : ""}`), has = piecesMatching(version);
    return { ofHost: host => has(versionsOf(host)) || version.test(nameOf(host)), ofItem: nothing };
  }
  // A word that ends in a whole number means that number: ib1 is not ib10. Otherwise it is still being typed.
  const whole = /\d$/.test(word) && textTerm(new RegExp(`${literally(word)}(?!\\d)`));
  const isWhole = whole && (data.folds.some(fold => fold.items.some(whole.ofItem)) || hosts.some(whole.ofHost));
  return isWhole ? whole : textTerm(new RegExp(literally(word)));
}

function textTerm(pattern) {
  const has = piecesMatching(pattern);
  return { ofHost: host => piecesOf(host).some(has), ofItem: item => pattern.test(itemText(item)) };
}

// What surrounds a list of hosts that is pasted from a command or from the terminal's summary.
const AROUND_A_LIST = /^(--limit|-l)[ =]['"]?| and [\d,]+ more\b|(?<!\S)['"]|['"](?!\S)/g;

// Spaces mean "and", and commas "or". No host has two names, so a space between names means "or" too.
function terms(search) {
  const text = lowered([search]).trim(), bare = text.replace(AROUND_A_LIST, "").replaceAll("not applicable", "not_applicable");
  const words = hostNames.has(text) ? [[text]]
    : bare.replace(/\s*,\s*/g, ",").split(/\s+/).map(word => word.split(/,(?![^[]*\])/).filter(Boolean));
  const areNames = own => own.every(namesHosts);
  return [words.filter(areNames).flat(), ...words.filter(own => !areNames(own))].filter(own => own.length).map(own => {
    const choices = own.map(term);
    return { hosts: new Set(hosts.filter(host => choices.some(one => one.ofHost(host)))), ofItem: item => choices.some(one => one.ofItem(item)) };
  });
}

// Folds that differed only in bulletins which the filters have left out now say the same.
function joined(folds) {
  const keyOf = ({ items }) => items.map(item => `${item.label} ${item.source} ${itemText(item)}`).join("\0");
  return [...grouped(folds, keyOf).values()].map(alike => {
    if (alike.length === 1) return alike[0];
    const places = [...grouped(alike.flatMap(fold => fold.places), ([host]) => host)]
      .map(([host, own]) => [host, distinct(own.flatMap(([, devices]) => devices))]);
    return { items: alike[0].items, places: places.sort(([a], [b]) => naturally(a.name, b.name)) };
  });
}

// Each word must be true of the host, or of one finding: "rack7 CVE-2025" finds that rack's hosts with such a finding.
// `counts` leaves the status filter out, so that the totals show what choosing another would give.
function narrowed({ search, status, group, severity, cure }) {
  const all = terms(search), inGroup = host => !group || host.groups.includes(group);
  const fits = (host, wanted) => inGroup(host) && wanted.every(one => one.hosts.has(host));
  const found = new Set(severity || cure ? [] : hosts.filter(host => fits(host, all))), folds = [];
  for (const fold of data.folds) {
    const members = new Set(), items = fold.items.filter(item => {
      if ((severity && item.label !== severity) || (cure && item.cure !== cure)) return false;
      const wanted = all.filter(one => !one.ofItem(item)), own = fold.places.filter(([host]) => fits(host, wanted));
      for (const [host] of own) { members.add(host); found.add(host); }
      return own.length;
    });
    const places = fold.places.filter(([host]) => members.has(host) && (!status || host.status === status));
    if (places.length) folds.push({ items, places });
  }
  const members = hosts.filter(host => found.has(host) && (!status || host.status === status));
  const isFiltered = Boolean(all.length || status || group || severity || cure);
  return { members, folds: joined(folds), isFiltered, counts: grouped(found, host => host.status), shown: isFiltered ? new Set(members) : { has: () => true } };
}
