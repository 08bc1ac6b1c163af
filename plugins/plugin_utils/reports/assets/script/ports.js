// A host's ports, each with its state, its counters and the findings that name it.

const portsOf = host => pool[host.ports].map(named(data.fields.port));
const OF_A_FUNCTION = /^(link|module)-/;

function findingsAt(port, findings) {
  const { netdev, rdma_device: device, port: number } = port;
  const names = [netdev, device && `${device}/${number}`, device && `${device} port ${number}`].filter(Boolean);
  const mention = new RegExp(`(?<![\\w.-])(${names.map(literally).join("|")})(?![\\w-])`);
  const isNamed = found => names.length && mention.test(`${found.actual} ${found.message} ${found.peers ? peersOf(found.peers).port : ""}`);
  return findings.filter(([found, devices]) => isNamed(found) || (!netdev && OF_A_FUNCTION.test(found.rule) && devices.includes(port.function)))
    .map(([found]) => found).sort(byLabel);
}

function linkDetails({ fec, raw_ber: raw, effective_ber: effective, module }) {
  const span = (sensor, unit) => sensor?.readings.length
    && `${distinct([Math.min(...sensor.readings), Math.max(...sensor.readings)]).join(" to ")} ${unit}`;
  const rates = [raw !== null && `raw ${raw.toExponential(0)}`, effective !== null && `effective ${effective.toExponential(0)}`];
  return [
    labelled("FEC", fec), labelled("Bit error rate", rates.filter(Boolean).join(", ")),
    module && labelled("Module", [module.vendor, module.part_number, span(module.celsius, "\u00b0C")].filter(Boolean).join(" ")),
    module && labelled("Light received", span(module.rx_dbm, "dBm")),
  ];
}

function drawPort(port, counters, link, findings) {
  const isActive = port.state?.startsWith("active"), [worst] = findings;
  const tone = LABELS.slice(0, 3).includes(worst?.label) ? worst.label : isActive ? "good" : "plain";
  const state = [port.state ?? "unread", isActive ? port.rate && `${port.rate} Gb/s` : port.physical_state].filter(Boolean).join(", ");
  const where = [port.netdev && port.rdma_device, port.function, port.link_layer, port.mtu && `MTU ${port.mtu}`];
  return make("div", { class: `port ${tone}` },
    make("h3", {}, port.netdev ?? `${port.rdma_device ?? port.function}/${port.port}`, " ", soft(state)),
    make("p", { class: "soft" }, where.filter(Boolean).join(" \u00b7 ")),
    findings.map(found => make("p", {}, badge(found.label, found.rule), found.peers ? found.message : found.actual ?? found.message)),
    counters && (counters.length || isActive)
      && labelled("Counters", counters.map(([name, count]) => `${name} ${numeral(count)}`).join(", ") || "all zero"),
    link && linkDetails(link));
}

function drawPorts(host) {
  const findings = findingsOf(host), ports = portsOf(host);
  const linkOf = port => host.links?.find(link => link.function === port.function && link.port === port.port);
  return ports.length && make("div", { class: "ports" },
    ports.map((port, index) => drawPort(port, pool[host.counters[index]], linkOf(port), findingsAt(port, findings))));
}
