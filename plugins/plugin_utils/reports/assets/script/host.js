// One host's page.

const part = (title, ...content) => content.some(Boolean) && [make("h2", {}, title), content];

// The stored or running version is marked where it is not the wanted one, or is below the minimum.
function cardTable(host) {
  const headings = ["Device", "Model", "Vendor", "Mode", "PSID or board", "Wanted", "Stored", "Running", "PCIe", "Part", "Serial number"];
  const rows = cardsOf(host).map((card, index) => [
    card.device, card.model, card.vendor, card.mode, card.board, card.wanted, card.stored, card.running, card.pcie, card.part, host.serials[index]]);
  return table(headings, rows, (row, column) => ["Stored", "Running"].includes(headings[column]) && isBehind(row[column], row[5]));
}

function isBehind(version, wanted) {
  const [, goal, orLater] = /^([\d.]+)( or later)?$/.exec(wanted) ?? [];
  return Boolean(version && goal) && (orLater ? naturally(version, goal) < 0 : version !== goal);
}

function hostPlan(host) {
  const wave = data.sections.find(one => one.title === "Waves")?.notes.find(note => note.places.some(([one]) => one === host));
  const detail = text => text && make("details", {}, make("summary", {}, "All that changes"), make("p", {}, text));
  const rows = [...grouped(stepsOf(host), step => JSON.stringify([step.state, step.text, step.about, step.detail])).values()].map(alike => {
    const [step] = alike, devices = alike.map(one => one.device).filter(Boolean).join(", ");
    return [step.state, devices, step.text, (step.about || step.detail) && [step.about, detail(step.detail)]];
  });
  const [status, fixed, introduced] = pool[host.predicted] ?? [];
  return part("Plan", labelled("Turn", wave?.title), table(["State", "Device", "Step", "Details"], rows),
    status && make("div", { class: "predicted" }, labelled("Predicted verdict", badge(status, spaced(status))),
      labelled("Fixes", fixed.join(", ")), labelled("Introduces", introduced.join(", "))));
}

function hostTraffic(host) {
  const tests = trafficOf(host), whole = scaleOf(tests);
  return part("Bandwidth", ...tests.map(test => [drawTest(test, test.port, whole),
    test.detail && make("p", { class: "soft" }, test.detail), labelled("Tested with", test.partners.join(", "))]));
}

function hostPage(host) {
  const findings = findingsOf(host).sort(([a], [b]) => byLabel(a, b));
  return [
    make("div", { class: "about" }, badge(host.status, spaced(host.status)), soft(host.groups.join(", ")),
      copyButton("Copy link", "Copy the address of this page", () => location.href.split("#")[0] + address(host)), limitButton([host])),
    findings.length && make("p", { class: "rules" }, [...grouped(findings, ([found]) => found.rule)].map(([rule, [[worst]]]) => [badge(worst.label, rule), " "])),
    labelled("Read", pool[host.observed]), labelled("Rollout", host.outcome),
    accounts.map(({ title, rows }) => labelled(title, ...rows.filter(row => row.host === host).map(costText))),
    part("Cards", cardTable(host)),
    part("Findings", findings.length && paged(findings, drawFinding)),
    hostPlan(host), part("Ports", drawPorts(host)), hostTraffic(host),
    part("System", table(["", "Wanted", "Stored", "Running"], pool[host.system])),
    part("Firmware components", table(["Device", "Component", "Stored", "Running"], pool[host.components])),
    part("Firmware settings", table(["Device", "Setting", "Stored", "Running"], pool[host.settings])),
    part("Virtual functions", table(["VF", "Of", "MAC", "Node GUID", "Driver", "Holder"], pool[host.vfs])),
    part("Sources that gave nothing", table(["Source", "Device", "Why"], pool[host.gaps])),
  ];
}

function missingHost(name) {
  const short = text => text.toLowerCase().split(".")[0], alike = hosts.filter(host => short(host.name) === short(name));
  return [
    make("p", { class: "missing" }, `This report has no host named ${name}. A run with --limit reports only its own hosts.`),
    alike.length && make("div", { class: "lead" }, soft("Did you mean:"), hostLinks(alike.slice(0, MOST_LINKED))),
  ];
}

function showHost(name) {
  const dialog = byId("host");
  if (!name) return dialog.close();
  const host = hosts.find(one => printable(one.name) === name), close = button("Close", () => dialog.close());
  fill("host", make("div", {}, make("div", { class: "top" }, make("h2", { id: "host-name" }, host ? name : "No such host"), close),
    ...(host ? hostPage(host) : missingHost(name))));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  close.focus();
}
